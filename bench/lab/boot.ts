import { statSync } from "node:fs";
import * as lab from "../../test/lab/harness";
import { median, ratio, round, type Row } from "../table";
import { CONTROLLERS, deploy, NODES, ROUNDS, WORKERS } from "./cluster";
import { kubeadmCluster } from "./kubeadm";

/** In seconds from the first power-on. */
interface Boot {
  /** Until the last Node turned Ready. */
  readonly ready: number;
  /** Until the tool's last command ended. */
  readonly done: number;
}

/** The times are read afterwards, from a file and the Nodes, as polling would take processor time from the cluster. */
async function boot(name: string, make: () => Promise<unknown>): Promise<Boot> {
  await lab.reset();
  await make();
  const done = Date.now();
  await lab.kubectl("wait nodes --all --for=condition=Ready --timeout=100s");
  const conditions = (await lab.nodesReady(NODES.length)).flatMap(({ status }) => status?.conditions ?? []);
  const turned = conditions.filter(({ type }) => type === "Ready").map((each) => Date.parse(each.lastTransitionTime!));
  // A machine's user data is written just before Ignition runs.
  const powerOn = Math.min(...NODES.map((node) => statSync(lab.statePath("nodes", node, "user-data.json")).mtimeMs));
  // Kubernetes drops the fraction of a second.
  const times = { ready: (Math.max(...turned) + 500 - powerOn) / 1000, done: (done - powerOn) / 1000 };
  console.error(`${name}: Ready after ${round(times.ready)} s, done after ${round(times.done)} s`);
  return times;
}

/** A new cluster, with each tool in turn. */
export async function benchBoot(): Promise<Row[]> {
  const [squall, kubeadm]: [Boot[], Boot[]] = [[], []];
  for (let count = 0; count < ROUNDS; count++) {
    kubeadm.push(await boot("kubeadm", () => kubeadmCluster("v1.34.3", CONTROLLERS, WORKERS)));
    squall.push(await boot("Squall", () => deploy({})));
  }
  const of = (boots: Boot[], key: keyof Boot): number => median(boots.map((each) => each[key]));
  return [
    ratio(
      "Power-on to the end of a first deploy, against kubeadm's to Ready",
      [of(squall, "done"), of(kubeadm, "ready")],
      "s",
      0.9,
    ),
    ratio("Power-on to Ready, against kubeadm", [of(squall, "ready"), of(kubeadm, "ready")], "s"),
  ];
}
