// CDK Terrain's own CLI, in a project that has the tarball and no cdktf.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Node } from "kubernetes-types/core/v1";
import { flat, TIMEOUTS } from "./checks";
import * as lab from "./harness";
import { TERRAIN, terrainNode } from "./harness/installed";
import { MACHINES } from "./harness/network";

const inProject = (path: string) => join(TERRAIN.directory, path);

function run(program: string, ...args: string[]): Promise<lab.Result> {
  // A user's CLI compares its version with the library's, which the lab turns off for cdktf.
  const command = ["env", "--unset=DISABLE_VERSION_CHECK", inProject(`node_modules/.bin/${program}`), ...args];
  return lab.run(command, {
    cwd: TERRAIN.directory,
    env: { PATH: `${terrainNode()}:${process.env.PATH}` },
    timeoutSeconds: 900,
    log: lab.statePath("logs/deploy.log"),
  });
}

/** Locking providers would ask the registry for their checksums, and the hub has no uplink. */
const cdktn = async (...args: string[]) => flat((await run("cdktn", ...args, "--skip-provider-lock")).output);

beforeAll(() => {
  const spec = {
    props: { controllers: ["c1"], networking: "flannel", timeouts: TIMEOUTS },
    metadataAddresses: Object.values(lab.HUB),
    machines: MACHINES.map((machine) => ({ ...machine, losses: 0 })),
  };
  writeFileSync(inProject("spec.json"), JSON.stringify(spec));
  const config = { language: "typescript", app: "node app/main.js", projectId: "lab", sendCrashReports: false };
  writeFileSync(inProject("cdktf.json"), JSON.stringify(config));
});

test("cdktn deploy makes a cluster that is Ready, from a stack that CDK Terrain synthesized", async () => {
  await cdktn("deploy", "--auto-approve");
  const stack = JSON.parse(readFileSync(inProject("cdktf.out/stacks/lab/cdk.tf.json"), "utf8"));
  expect(stack["//"].metadata.version).toBe(TERRAIN.version);

  const output = ["terraform", `-chdir=${inProject("cdktf.out/stacks/lab")}`, "output", "-raw", "kubeconfig"];
  const { items } = await lab.get<{ items: Node[] }>("nodes", { kubeconfig: (await lab.run(output)).stdout });
  const ready = (node: Node) => node.status?.conditions?.find(({ type }) => type === "Ready")?.status;
  expect(items.map((node) => [node.metadata?.name, ready(node)])).toEqual([["c1.lab.test", "True"]]);
});

test("the squall command finds that cluster", async () => {
  expect((await run("squall", "ssh", "c1", "hostname")).stdout).toBe("c1.lab.test\n");
});

test("cdktn diff then finds nothing to change", async () => {
  expect(await cdktn("diff")).toContain("No changes.");
});

test("cdktn destroy removes the machine", async () => {
  expect(lab.node("c1").exists).toBe(true);
  await cdktn("destroy", "--auto-approve");
  expect(lab.nodes()).toEqual([]);
});
