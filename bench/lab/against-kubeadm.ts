import { statSync } from "node:fs";
import * as lab from "../../test/lab/harness";
import { median, ratio, round, type Row } from "../table";
import { CONTROLLERS, deploy, NODES, ROUNDS, underWriter, WORKERS } from "./cluster";
import { kubeadmCluster, kubeadmUpgrade } from "./kubeadm";

const [FROM, TO] = ["v1.33.4", "v1.34.3"] as const;

/** In seconds. The first two count from the first power-on. */
interface Turn {
  /** Until the last Node turned Ready. */
  readonly ready: number;
  /** Until the tool's last command ended. */
  readonly done: number;
  readonly upgrade: number;
  /** The longest without a write, in that upgrade. */
  readonly gap: number;
}

/** The times are read afterwards, from a file and the Nodes, as polling would take processor time from the cluster. */
async function turn(name: string, make: () => Promise<unknown>, upgrade: () => Promise<number>): Promise<Turn> {
  await lab.reset();
  await make();
  const done = Date.now();
  await lab.kubectl("wait nodes --all --for=condition=Ready --timeout=300s");
  const conditions = (await lab.nodesReady(NODES.length)).flatMap(({ status }) => status?.conditions ?? []);
  const turned = conditions.filter(({ type }) => type === "Ready").map((each) => Date.parse(each.lastTransitionTime!));
  // A machine's user data is written just before Ignition runs.
  const powerOn = Math.min(...NODES.map((node) => statSync(lab.statePath("nodes", node, "user-data.json")).mtimeMs));
  await lab.kubectl("--namespace=kube-system wait pods --all --for=condition=Ready --timeout=300s");

  const { seconds, gap } = await underWriter(upgrade);
  await lab.until("every kubelet to be new", async () =>
    (await lab.nodesReady(NODES.length)).every(({ status }) => status?.nodeInfo?.kubeletVersion === TO),
  );
  // Kubernetes drops the fraction of a second.
  const times = {
    ready: (Math.max(...turned) + 500 - powerOn) / 1000,
    done: (done - powerOn) / 1000,
    upgrade: seconds,
    gap,
  };
  console.error(
    `${name}: ${Object.entries(times)
      .map(([what, value]) => `${what} ${round(value)} s`)
      .join(", ")}`,
  );
  return times;
}

/** A first deploy and an upgrade, with each tool in turn. */
export async function benchAgainstKubeadm(): Promise<Row[]> {
  const [squall, kubeadm]: [Turn[], Turn[]] = [[], []];
  const upgrade = async (): Promise<number> => (await deploy({ kubernetesVersion: TO })).seconds;
  for (let count = 0; count < ROUNDS; count++) {
    kubeadm.push(
      await turn(
        "kubeadm",
        () => kubeadmCluster(FROM, CONTROLLERS, WORKERS),
        () => kubeadmUpgrade(TO, CONTROLLERS, WORKERS),
      ),
    );
    squall.push(await turn("Squall", () => deploy({ kubernetesVersion: FROM }), upgrade));
  }
  const of = (turns: Turn[], key: keyof Turn): number => median(turns.map((each) => each[key]));
  const longest = (turns: Turn[]): number => Math.max(...turns.map(({ gap }) => gap));
  return [
    ratio(
      "Power-on to the end of a first deploy, against kubeadm's to Ready",
      [of(squall, "done"), of(kubeadm, "ready")],
      "s",
      0.9,
    ),
    ratio("Power-on to Ready, against kubeadm", [of(squall, "ready"), of(kubeadm, "ready")], "s"),
    ratio(
      "An upgrade by one minor, against `kubeadm upgrade`",
      [of(squall, "upgrade"), of(kubeadm, "upgrade")],
      "s",
      0.5,
    ),
    {
      what: "Its longest gap in writes",
      value: longest(squall),
      unit: "s",
      target: 1,
      detail: `kubeadm: ${round(longest(kubeadm))} s`,
    },
  ];
}
