// npm run demo: a small cluster in the lab, with its API on the host's loopback.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { CACHE, kubernetesBin } from "../../support/tools";
import { down, enter, typescript, up } from "../harness/lifecycle";
import { API_HOST, BUSYBOX } from "../harness/network";
import { CHECKOUT, statePath } from "../harness/paths";
import { asRoot, NEEDS, obstacles, thisHost } from "./needs";

/** What the reader's own shell uses. The lab's directory lies in root's home, which is closed to it. */
const HANDOUT = join(CHECKOUT, ".demo");
/** Tells the demo's lab from that of a test. It goes when the lab does. */
const MARK = statePath("demo");
const STOP = process.env.SUDO_UID || process.getuid?.() !== 0 ? asRoot("npm run demo -- stop") : "npm run demo -- stop";

const isRunning = (): boolean =>
  existsSync(MARK) && spawnSync("flock", ["--nonblock", `${statePath()}.lock`, "true"]).status !== 0;

/** As the checkout's owner, who could not build again over files of root's. */
function buildPackage(): void {
  const { uid, gid } = statSync(CHECKOUT);
  execFileSync(process.execPath, [join(CHECKOUT, "scripts/build.js")], { uid, gid, stdio: "inherit" });
}

/** Returns a port of the host's loopback that leads to the API, for as long as the lab runs. */
async function relay(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  const hub = ["--target", readFileSync(statePath("hub.pid"), "utf8").trim(), "--mount", "--net", "--pid"];
  const child = spawn("nsenter", [...hub, "env", "-C", CHECKOUT, ...typescript("../demo/relay.ts")], {
    detached: true,
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  child.send("listen", server);
  const [answer] = await Promise.race([once(child, "message"), once(child, "exit")]);
  server.close();
  if (answer !== "serving") throw new Error("The relay to the API server did not start.");
  child.disconnect();
  child.unref();
  return port;
}

function handOut(port: number): void {
  const config = parse(readFileSync(statePath("kubeconfig"), "utf8")) as { clusters: { cluster: object }[] };
  for (const { cluster } of config.clusters) {
    Object.assign(cluster, { server: `https://127.0.0.1:${port}`, "tls-server-name": API_HOST });
  }
  rmSync(HANDOUT, { recursive: true, force: true });
  mkdirSync(HANDOUT, { mode: 0o700 });
  writeFileSync(join(HANDOUT, ".gitignore"), "*\n");
  writeFileSync(join(HANDOUT, "kubeconfig"), stringify(config), { mode: 0o600 });
  copyFileSync(join(kubernetesBin("v1.34.3"), "kubectl"), join(HANDOUT, "kubectl"));
  const { SUDO_UID = 0, SUDO_GID = 0 } = process.env;
  for (const name of [".gitignore", "kubeconfig", "kubectl", "."]) {
    chownSync(join(HANDOUT, name), Number(SUDO_UID), Number(SUDO_GID));
  }
}

function instructions(): string {
  const word = (path: string): string => (/^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`);
  const kubectl = `${word(join(HANDOUT, "kubectl"))} --kubeconfig ${word(join(HANDOUT, "kubeconfig"))}`;
  return `
The cluster is running. From your own shell:

  ${kubectl} get nodes
  ${kubectl} run hello --image=${BUSYBOX} --restart=Never --attach --rm -- echo hello

Your own kubectl and Helm work with that kubeconfig too. The cluster has no route out, so that is its only image for pods.
To stop it and delete its data:

  ${STOP}
`;
}

function remove(): void {
  down();
  rmSync(HANDOUT, { recursive: true, force: true });
}

async function start(): Promise<void> {
  if (isRunning()) {
    if (existsSync(HANDOUT)) return console.log(instructions());
    throw new Error(`A demo is starting, or runs from another clone. To stop it: ${STOP}`);
  }
  console.log(NEEDS);
  const found = obstacles(thisHost());
  if (found.length > 0) throw new Error(`The demo cannot start:\n\n${found.map((each) => `  - ${each}\n`).join("")}`);

  console.log("This machine has all that. Building Squall, and the nodes unless they are built.");
  buildPackage();
  const started = up(true);
  // A lab that did not start may have met another, which is not ours to end.
  const interrupt = (): unknown => started.then(remove, () => undefined).finally(() => process.exit(1));
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, interrupt);
  await started;
  try {
    writeFileSync(MARK, "");
    rmSync(HANDOUT, { recursive: true, force: true });
    console.log("Running cdktf deploy.");
    const deploy = [...typescript("command.ts"), "deploy", join(__dirname, "spec.json")];
    if ((await enter(deploy, { LAB_VERBOSE: "1" })) !== 0) throw new Error("The deploy failed, as shown above.");
    handOut(await relay());
  } catch (error) {
    remove();
    throw error;
  }
  console.log(instructions());
}

function stop(): void {
  if (process.getuid?.() !== 0) throw new Error(`Only root can stop the demo. Run: ${STOP}`);
  if (!isRunning()) {
    rmSync(HANDOUT, { recursive: true, force: true });
    return console.log("No demo is running.");
  }
  remove();
  console.log(`The demo is stopped. To free the disk of its builds too, delete ${CACHE}.`);
}

async function main(command: string): Promise<void> {
  if (command === "") await start();
  else if (command === "stop") stop();
  else throw new Error("Usage: npm run demo [-- stop]");
}

main(process.argv.slice(2).join(" ")).catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
