import { readFileSync } from "node:fs";
import * as lab from "../../test/lab/harness";
import { median, ratio, round, type Row } from "../table";
import { CONTROLLERS, deploy, NODES, ROUNDS, WORKERS } from "./cluster";
import { kubeadmCluster, kubeadmUpgrade } from "./kubeadm";

const [FROM, TO] = ["v1.33.4", "v1.34.3"] as const;

interface Change {
  readonly seconds: number;
  /** The longest time without an acknowledged write. */
  readonly gap: number;
}

/** Runs a change of a settled cluster under the lab's writer. It fails if a write is lost, or a kubelet is not new. */
async function measure(name: string, change: () => Promise<number>): Promise<Change> {
  await lab.until("every pod to be Ready", () => lab.kubectl("wait pods --all --all-namespaces --for=condition=Ready"));
  const writer = new lab.Writer(readFileSync(lab.statePath("kubeconfig"), "utf8"));
  const seconds = await change();
  const { lost, longestGapSeconds: gap } = await writer.stop();
  if (lost.length > 0) throw new Error(`Acknowledged writes were lost: ${lost.join(" ")}`);
  await lab.until("every kubelet to be new", async () =>
    (await lab.nodesReady(NODES.length)).every(({ status }) => status?.nodeInfo?.kubeletVersion === TO),
  );
  console.error(`${name}: ${round(seconds)} s, with a gap of ${round(gap)} s`);
  return { seconds, gap };
}

async function turn(): Promise<Record<"kubeadm" | "upgrade" | "first" | "second", Change>> {
  const deploying = (certificates: object) => async (): Promise<number> =>
    (await deploy({ kubernetesVersion: TO, certificates })).seconds;
  await lab.reset();
  await deploy({ kubernetesVersion: FROM });
  const upgrade = await measure("Upgrade", deploying({}));
  const first = await measure("Rotation, first deploy", deploying({ keyGeneration: 1, trustPrevious: true }));
  const second = await measure("Rotation, second deploy", deploying({ keyGeneration: 1 }));
  await lab.reset();
  await kubeadmCluster(FROM, CONTROLLERS, WORKERS);
  return { upgrade, first, second, kubeadm: await measure("kubeadm", () => kubeadmUpgrade(TO, CONTROLLERS, WORKERS)) };
}

/** An upgrade against kubeadm's, and the two deploys of a rotation against that upgrade. */
export async function benchUpgrade(): Promise<Row[]> {
  const turns: Awaited<ReturnType<typeof turn>>[] = [];
  for (let count = 0; count < ROUNDS; count++) turns.push(await turn());
  type Name = keyof (typeof turns)[number];
  const time = (name: Name): number => median(turns.map((each) => each[name].seconds));
  const gap = (name: Name): number => Math.max(...turns.map((each) => each[name].gap));
  return [
    ratio("An upgrade by one minor, against `kubeadm upgrade`", [time("upgrade"), time("kubeadm")], "s", 0.5),
    {
      what: "Its longest gap in writes",
      value: gap("upgrade"),
      unit: "s",
      target: 1,
      detail: `kubeadm: ${round(gap("kubeadm"))} s`,
    },
    ...(["first", "second"] as const).map((name) =>
      ratio(`The ${name} deploy of a key rotation, against an upgrade`, [time(name), time("upgrade")], "s", 1.5),
    ),
  ];
}
