import { releaseDirectory } from "../test/support/build-release";
import { Workspace } from "../test/support/terraform";
import { app, PLATFORMS, type Synth, synthAll } from "./run-app";
import { median, ratio, round, type Row } from "./table";

function tenfold(what: string, args: readonly string[], count: number): { rows: Row[]; large: Synth; small: Synth } {
  const sizes = [count, count / 10].map((size) => [...args, String(size)]);
  const [large, small] = synthAll(sizes, 3) as [Synth, Synth];
  const rows = [
    ratio(`Synth of ${count} ${what} against ${count / 10}`, [large.seconds, small.seconds], "s", 10),
    ratio("Its peak memory", [large.megabytes, small.megabytes], "MB", 10),
    ratio("Its `cdk.tf.json`", [large.json.length / 1e6, small.json.length / 1e6], "MB", 10),
  ];
  return { rows, large, small };
}

/** The first plan, which contacts no machine. */
function planSeconds({ json }: Synth): number {
  const workspace = new Workspace();
  try {
    workspace.load(json);
    const started = performance.now();
    const { code, output } = workspace.run("plan", "-input=false");
    if (code !== 0) throw new Error(output);
    return (performance.now() - started) / 1000;
  } finally {
    workspace.remove();
  }
}

/** 100 pools on each cloud, and 500 bare-metal machines, against a tenth of that. */
export function benchScale(): Row[] {
  const pools = PLATFORMS.filter((platform) => platform !== "bare-metal").flatMap(
    (cloud) => tenfold(`pools on ${cloud}`, [app("pools"), cloud], 100).rows,
  );
  const { rows, large, small } = tenfold("bare-metal machines", [app("machines")], 500);
  const perMachine = (large.json.length - small.json.length) / 450;
  const shared = `what all share, assets included, takes ${round((small.json.length - 50 * perMachine) / 1000)} kB`;
  return [
    ...pools,
    ...rows,
    { what: "Of that, for each machine", value: perMachine / 1000, unit: "kB", detail: shared },
    ratio("Its `terraform plan`", [planSeconds(large), planSeconds(small)], "s", 10),
  ];
}

/** The first plan of 500 bare-metal machines, against release 0.1.0. */
export function benchPlan(): Row[] {
  const stacks = synthAll(
    [
      [app("machines"), "500"],
      [app("machines"), "500", releaseDirectory("0.1.0")],
    ],
    1,
  );
  const turns = Array.from({ length: Number(process.env.BENCH_ROUNDS || 5) }, () => stacks.map(planSeconds));
  const of = (index: number): number => median(turns.map((each) => each[index]!));
  return [ratio("`terraform plan` of 500 bare-metal machines, against 0.1.0", [of(0), of(1)], "s", 0.5)];
}
