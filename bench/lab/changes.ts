import { processes, restarted } from "../../test/lab/checks";
import * as lab from "../../test/lab/harness";
import { median, ratio, round, type Row } from "../table";
import { deploy, NODES, ROUNDS, WORKERS } from "./cluster";

const CHANGES = ["One scheduler flag", "One add-on's value", "One more bare-metal worker"] as const;

/** The median seconds of each of CHANGES. It fails if the last two restart anything on the other machines. */
async function measure(release?: "0.1.0"): Promise<number[]> {
  await lab.reset();
  // The release starts no kubelet on the lab's nodes without these.
  const common = { kubelet: { config: { failSwapOn: false } } };
  const time = async (flag: number, value: number, workers = WORKERS): Promise<number> => {
    const objects = [{ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "value" }, data: { value: `${value}` } }];
    const addons = [lab.construct("Manifest", { name: "value", objects })];
    const props = { ...common, workers, addons, scheduler: { extraArgs: { "kube-api-qps": 50 + flag } } };
    return (await deploy(props, { release, metadataAddresses: [] })).seconds;
  };
  await time(0, 0);
  await lab.kubectl("--namespace=kube-system wait pods --all --for=condition=Ready --timeout=300s");
  const turns: number[][] = [];
  for (let count = 1; count <= ROUNDS; count++) {
    const flag = await time(count, count - 1);
    const before = await Promise.all(NODES.map(processes));
    turns.push([flag, await time(count, count), await time(count, count, [...WORKERS, "w2"])]);
    const again = (await Promise.all(NODES.map((name, index) => restarted(name, before[index]!)))).flat();
    if (again.length > 0) throw new Error(`These restarted: ${again.join(", ")}`);
    console.error(`${release ?? "Now"}: ${turns.at(-1)!.map(round).join(", ")} s`);
    if (count < ROUNDS) await time(count, count);
  }
  return CHANGES.map((_, index) => median(turns.map((each) => each[index]!)));
}

/** Small changes to a live cluster, against release 0.1.0. */
export async function benchChanges(): Promise<Row[]> {
  const [now, then] = [await measure(), await measure("0.1.0")];
  return CHANGES.map((what, index) => ratio(`${what}, against 0.1.0`, [now[index]!, then[index]!], "s", 0.5));
}
