// Usage: npm run bench [-- PART...]. Prints the tables of docs/performance.md, and fails if a target is missed.
import { execFileSync } from "node:child_process";
import { inLab } from "./in-lab";
import { benchMachines } from "./machines";
import { benchManifests } from "./manifests";
import { benchRotation } from "./rotation";
import { benchPlan, benchScale } from "./scale";
import { benchSnippets } from "./snippets";
import { benchOptions, benchSynth } from "./synth";
import { hardware, markdown, misses, type Row, table } from "./table";

/** Parts that have targets, and share a table. */
const TARGETS: Record<string, () => Row[] | Promise<Row[]>> = {
  synth: benchSynth,
  options: benchOptions,
  scale: benchScale,
  plan: benchPlan,
  rotation: benchRotation,
  boot: () => inLab("boot"),
  changes: () => inLab("changes"),
  upgrade: () => inLab("upgrade"),
  tunnel: () => inLab("tunnel"),
  surge: () => inLab("surge"),
};
/** Parts that show how large inputs fare, with a table each. */
const INPUTS: Record<string, () => object[]> = {
  netboot: benchMachines,
  snippets: benchSnippets,
  manifests: benchManifests,
};
const PARTS = Object.keys({ ...TARGETS, ...INPUTS });

async function main(names: readonly string[]): Promise<void> {
  const unknown = names.find((name) => !PARTS.includes(name));
  if (unknown) throw new Error(`There is no benchmark ${unknown}. Choose from: ${PARTS.join(", ")}`);
  execFileSync("npm", ["run", "--silent", "build"], { stdio: "inherit" });

  const rows: Row[] = [];
  const tables: string[] = [];
  try {
    for (const name of names) {
      console.error(`Measuring ${name}`);
      rows.push(...((await TARGETS[name]?.()) ?? []));
      const cases = INPUTS[name]?.();
      if (cases)
        tables.push(markdown([Object.keys(cases[0]!), ...cases.map((each) => Object.values(each).map(String))]));
    }
  } finally {
    const heading = `From \`npm run bench\` on ${hardware()}.`;
    console.log([heading, ...(rows.length > 0 ? [table(rows)] : []), ...tables].join("\n\n"));
  }
  if (rows.some(misses)) process.exitCode = 1;
}

main(process.argv.length > 2 ? process.argv.slice(2) : PARTS).catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
