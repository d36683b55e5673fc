import * as lab from "../../test/lab/harness";
import { median, ratio, round, type Row } from "../table";
import { deploy, ROUNDS, underWriter } from "./cluster";

/** The two deploys of a rotation, against an upgrade of the same cluster. */
export async function benchKeys(): Promise<Row[]> {
  const turns: number[][] = [];
  for (let count = 0; count < ROUNDS; count++) {
    await lab.reset();
    await deploy({ kubernetesVersion: "v1.33.4" });
    const seconds: number[] = [];
    for (const certificates of [{}, { keyGeneration: 1, trustPrevious: true }, { keyGeneration: 1 }]) {
      const change = async (): Promise<number> => (await deploy({ certificates })).seconds;
      seconds.push((await underWriter(change, lab.outputs().kubeconfig)).seconds);
    }
    console.error(`Upgrade and rotation: ${seconds.map(round).join(", ")} s`);
    turns.push(seconds);
  }
  const of = (index: number): number => median(turns.map((each) => each[index]!));
  return ["first", "second"].map((which, index) =>
    ratio(`The ${which} deploy of a key rotation, against an upgrade`, [of(index + 1), of(0)], "s", 1.5),
  );
}
