// A cluster that a release made, which today's code takes over. Each test builds on the one before.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Secret } from "kubernetes-types/core/v1";
import { RELEASE_NAMES } from "../support/releases";
import { etcdctl, flat, launch, processes, restarted, secretValue, visit, webPod, whileWriting } from "./checks";
import * as lab from "./harness";

const CONTROLLERS = ["c1", "c2", "c3"];
const MACHINES = [...CONTROLLERS, "w1"];
const BACKUP = { schedule: "yearly" };
/** Only what the first release knows. Its kubelets start on Flatcar, but not on a Fedora CoreOS that guards metadata. */
const PROPS = {
  os: "flatcar",
  controllers: CONTROLLERS,
  workers: ["w1"],
  networking: "flannel",
  timeouts: { connectSeconds: 60, downloadSeconds: 180, healthSeconds: 150, drainSeconds: 10 },
};

const site = lab.construct("HelmChart", {
  name: "site",
  namespace: "web",
  chart: join(__dirname, "charts/site"),
  values: { replicas: 0 },
});
const notes = lab.construct("Manifest", {
  name: "notes",
  objects: [{ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "notes" } }],
});

/** The program stays the same but for the pool's worker, whose successor has another name, as on a cloud. */
function spec(poolWorker: string, change: object = {}): lab.Spec {
  return {
    props: { ...PROPS, etcd: { backup: BACKUP }, addons: [site, notes], ...change },
    pools: { batch: { nodes: [poolWorker] } },
  };
}

/** All that tells this cluster from a new one: its keys, its machines' disks, and etcd's members. */
async function identity(): Promise<object> {
  const { resources } = JSON.parse(readFileSync(lab.statePath("app/terraform.lab.tfstate"), "utf8"));
  const keys = resources
    .filter(({ type }) => type === "tls_private_key" || type === "tls_self_signed_cert")
    .map(({ name, instances }) => [name, instances[0].attributes.id]);
  expect(keys).not.toEqual([]);
  const machines = await Promise.all(MACHINES.map((name) => lab.node(name).output("cat /var/made-by")));
  const authorities = await lab.node("c1").output("sha256sum /etc/kubernetes/squall/*-ca.crt");
  return { keys: Object.fromEntries(keys), machines, authorities, members: await etcdctl("c1", "member list") };
}

/** What the cluster has on record about the user's add-ons, with Helm's own releases. */
async function records(): Promise<object[]> {
  const { items } = await lab.get<{ items: Secret[] }>("secrets --all-namespaces");
  return items
    .filter(({ metadata }) => /^(squall\.addons\.|sh\.helm\.release\.v1\.site\.)/.test(metadata?.name ?? ""))
    .map(({ metadata, data }) => ({ name: metadata?.name, data }));
}

const podIp = async (pod: string) => (await lab.kubectl(`get pod ${pod} -ojsonpath={.status.podIP}`)).stdout;
const podRange = async (node: string) => (await lab.kubectl(`get node ${node} -ojsonpath={.spec.podCIDR}`)).stdout;
const configMaps = async (names: string) =>
  (await lab.kubectl(`get configmaps ${names} --ignore-not-found -oname`)).stdout;

describe.each(RELEASE_NAMES)("from %s", (release) => {
  let before: { identity: object; records: object[] };
  let snapshot: string;

  beforeAll(() => lab.reset());

  test("the release deploys a cluster, and takes a snapshot", async () => {
    await lab.deploy({ ...spec("p1"), release }, { direct: true });
    await lab.nodesReady(5);
    await lab.kubectl("create secret generic plans --from-literal=value=attack-at-dawn");
    await launch(webPod("old", { nodeName: "w1.lab.test" }));
    // In the snapshot alone, these hold every range of pods that may come next, for a failed assignment skips one. So the
    // restore moves the pool's next worker to another.
    const taken = (await lab.kubectl("get nodes -ojsonpath={.items[*].spec.podCIDR}")).stdout.split(" ");
    const free = Array.from({ length: 16 }, (_, index) => `10.20.${index}.0/24`).filter(
      (each) => !taken.includes(each),
    );
    const metadata = (index: number) => ({ name: `spare-${index}`, labels: { spare: "" } });
    await lab.apply(
      ...free.map((podCIDR, index) => ({
        apiVersion: "v1",
        kind: "Node",
        metadata: metadata(index),
        spec: { podCIDR },
      })),
    );
    await lab.node("c3").exec("systemctl start squall-backup.service");
    snapshot = await lab.node("c3").output("ls /var/lib/squall/snapshots/*-c3.db");
    await lab.kubectl("create configmap after-snapshot");
    await lab.kubectl("delete nodes --selector=spare");
    for (const name of MACHINES) await lab.node(name).exec(`echo ${release} >/var/made-by`);
    before = { identity: await identity(), records: await records() };
    expect(before.records).toHaveLength(3);
  });

  test("today's code deploys over it, and no write is lost or waits for long", async () => {
    const running = await Promise.all(MACHINES.map(processes));
    const { output } = await whileWriting(5, () => lab.deploy(spec("p2"), { direct: true }));
    expect(flat(output)).not.toContain("Warning:");
    for (const [index, name] of MACHINES.entries()) {
      process.stdout.write(`${name} restarted: ${(await restarted(name, running[index])).join(", ") || "nothing"}\n`);
    }
  });

  test("its machines, keys, Secret and add-ons are those that the release made", async () => {
    expect(await identity()).toMatchObject(before.identity);
    expect(await secretValue("plans")).toBe("attack-at-dawn");
    expect(await records()).toEqual(before.records);
  });

  test("the pool's worker is replaced, and a pod there reaches one that has run all along", async () => {
    expect((await lab.nodesReady(5)).map(({ metadata }) => metadata?.name)).toContain("p2");
    await launch(webPod("new", { nodeName: "p2" }));
    expect(await visit("new", `http://${await podIp("old")}:8080`)).toBe("old");
    expect((await lab.kubectl("get pod old -ojsonpath={.status.containerStatuses[0].restartCount}")).stdout).toBe("0");
  });

  test("a further plan is empty", async () => {
    expect((await lab.plan(spec("p2"), { direct: true })).output).toContain("No changes.");
  });

  test("the release's snapshot restores, and an add-on is removed by the record in it", async () => {
    const range = await podRange("p2");
    const restore = { snapshot: `controller-2:${snapshot}`, id: "from the release" };
    expect(await configMaps("notes after-snapshot")).toBe("configmap/notes\nconfigmap/after-snapshot\n");
    await lab.deploy(spec("p2", { etcd: { backup: BACKUP, restore }, addons: [site] }), { direct: true });
    expect(await configMaps("notes after-snapshot")).toBe("");
    expect(await secretValue("plans")).toBe("attack-at-dawn");
    expect(await lab.until("the pool's new worker to register again", () => podRange("p2"))).not.toBe(range);
    await launch(webPod("restored", { nodeName: "p2" }));
    expect(await visit("restored", `http://${await podIp("old")}:8080`)).toBe("old");
  });
});
