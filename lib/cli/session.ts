import { spawn } from "node:child_process";
import { setMaxListeners } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { type AddressInfo, isIP } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { RelayModule } from "../features/ssh/route";
import type { MachineRecord } from "../rollout/record-format";
import { type Cluster, isController, loginKey } from "./cluster";
import { Failure } from "./failure";
import { cannotStart, capture, type Output } from "./process";

const { relay } = createRequire(__filename)("../features/ssh/relay.js") as RelayModule;

/** What one of the scripts in scripts/ has said, by the name of each report. */
export interface Answer {
  readonly reports: ReadonlyMap<string, { readonly status: number; readonly text: string }>;
  /** Why the machine said nothing. */
  readonly error?: string;
}

/** The arguments that lead `ssh` to one machine, and where it must run. */
export interface Login {
  readonly args: readonly string[];
  readonly cwd?: string;
  readonly env?: NodeJS.ProcessEnv;
}

/** A worker of a pool. No deploy logs in to it, so state has no key for it, and none of it. */
export interface PoolWorker {
  readonly address: string;
  /** Its name in the user's known_hosts. Addresses are soon reused. */
  readonly alias: string;
}

function readAnswer({ status, stdout, stderr }: Output): Answer {
  const lines = [...stdout.matchAll(/^squall (\S+) (\d+) ([\w+/=]*)\n/gm)];
  const reports = new Map(
    lines.map(([, name, code, data]) => [
      name!,
      { status: Number(code), text: Buffer.from(data!, "base64").toString() },
    ]),
  );
  if (reports.size > 0) return { reports };
  if (stderr.includes("Host key verification failed")) return { reports, error: "its host key is not the known one" };
  const words = stderr.trim().split(/\r?\n/).at(-1);
  return { reports, error: status === null ? "no answer in time" : words || `ssh ended with status ${status}` };
}

/**
 * Logins to a cluster's machines, by OpenSSH. The key goes from state into an agent of our own, which ends with this
 * process however that ends. Its folder holds nothing secret.
 */
export class Session {
  private readonly directory = mkdtempSync(join(tmpdir(), "squall-"));
  private readonly end = new AbortController();

  static async open(cluster: Cluster): Promise<Session> {
    const keys = [...new Set([cluster, ...cluster.machines].map((each) => loginKey(cluster, each.loginPublicKey)))];
    const session = new Session(cluster);
    await session.startAgent(keys.map(({ attributes }) => String(attributes.private_key_openssh)));
    return session;
  }

  private constructor(private readonly cluster: Cluster) {
    setMaxListeners(0, this.end.signal);
    process.on("exit", () => {
      this.end.abort();
      rmSync(this.directory, { recursive: true, force: true });
    });
    const known = cluster.machines.map(({ name, hostKey }) => `${name} ${hostKey.trim()}\n`);
    writeFileSync(join(this.directory, "known_hosts"), known.join(""));
    for (const { name, loginPublicKey = cluster.loginPublicKey } of cluster.machines) {
      writeFileSync(join(this.directory, `${name}.pub`), loginPublicKey);
    }
  }

  private async startAgent(keys: readonly string[]): Promise<void> {
    const socket = join(this.directory, "agent");
    const watch = 'echo; read -r _; kill "$SSH_AGENT_PID"';
    const agent = spawn("ssh-agent", ["-a", socket, "sh", "-c", watch], { detached: true });
    await new Promise((resolve, reject) => {
      let words = "";
      agent.stderr.on("data", (text) => (words += text));
      agent.stdout.on("data", resolve);
      agent.on("error", (error) => reject(cannotStart("ssh-agent, of OpenSSH,", error)));
      agent.on("close", () => reject(new Failure(`ssh-agent failed: ${words.trim()}`)));
    });
    for (const key of keys) {
      const added = await capture("ssh-add", ["-"], { input: key, env: { ...process.env, SSH_AUTH_SOCK: socket } });
      if (added.status !== 0) throw new Failure(`ssh-add failed: ${added.stderr.trim()}`);
    }
  }

  /** Takes the way that a deploy takes. Throws the tunnel's own words if that fails. */
  async login({ name, route }: MachineRecord, signal?: AbortSignal): Promise<Login> {
    let [host, port] = [route.host, 22];
    if (route.command ?? route.proxy) {
      const until = AbortSignal.any([this.end.signal, ...(signal ? [signal] : [])]);
      const server = await relay(route, { seconds: 0, cwd: this.cluster.stack.directory, signal: until }).catch(
        (error: Error) => Promise.reject(new Failure(until.aborted ? "no answer in time" : error.message)),
      );
      ({ address: host, port } = server.address() as AddressInfo);
    }
    // Paths are relative, as ssh would read spaces and percent signs in them.
    const options = {
      HostName: host,
      Port: port,
      User: "core",
      HostKeyAlias: name,
      UserKnownHostsFile: "known_hosts",
      GlobalKnownHostsFile: "/dev/null",
      StrictHostKeyChecking: "yes",
      UpdateHostKeys: "no",
      IdentityAgent: "agent",
      IdentityFile: `${name}.pub`,
      IdentitiesOnly: "yes",
      BatchMode: "yes",
      ConnectTimeout: 15,
      ServerAliveInterval: 15,
      LogLevel: "ERROR",
    };
    const lines = Object.entries(options).map((option) => `${option.join(" ")}\n`);
    const config = `${name}-${port}.conf`;
    // Another ssh may be reading it.
    if (!existsSync(join(this.directory, config))) writeFileSync(join(this.directory, config), lines.join(""));
    return { args: ["-F", config, name], cwd: this.directory };
  }

  /** With the user's own keys, config and known hosts, by way of a controller. */
  async loginToWorker(
    { address, alias }: PoolWorker,
    via: MachineRecord,
    options: readonly string[],
    signal?: AbortSignal,
  ): Promise<Login> {
    const { args } = await this.login(via, signal);
    const jump = `sh -c 'cd "$SQUALL_SSH" && exec ssh -W "[%h]:%p" ${args.join(" ")}'`;
    const own = [
      `ProxyCommand=${jump}`,
      `HostKeyAlias=${alias}`,
      "StrictHostKeyChecking=accept-new",
      "ControlPath=none",
    ];
    return {
      args: [...options, ...own.flatMap((option) => ["-o", option]), "-l", "core", address],
      env: { ...process.env, SQUALL_SSH: this.directory },
    };
  }

  /** Runs one of the scripts as root, and gives what it has said when it ends or the signal comes. */
  async ask(login: Promise<Login>, script: string, seconds: number, signal: AbortSignal): Promise<Answer> {
    let reached: Login;
    try {
      reached = await login;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      return { reports: new Map(), error: error.message };
    }
    const read = (name: string): string => readFileSync(join(__dirname, "scripts", `${name}.sh`), "utf8");
    const { args, ...place } = reached;
    const options = {
      ...place,
      input: read("common") + read(script),
      signal: AbortSignal.any([signal, this.end.signal]),
    };
    return readAnswer(await capture("ssh", ["-T", ...args, `sudo env LIMIT=${seconds} bash -s`], options));
  }

  /** The first controller to list the Nodes, or failing that, the first that answered at all. */
  async findController(seconds: number): Promise<{ machine: MachineRecord; answer: Answer }> {
    const done = new AbortController();
    const timer = setTimeout(() => done.abort(), seconds * 1000);
    const all = await Promise.all(
      this.cluster.machines.filter(isController).map(async (machine) => {
        const answer = await this.ask(this.login(machine, done.signal), "nodes", seconds / 2, done.signal);
        if (reported(answer, "nodes")) done.abort();
        return { machine, answer };
      }),
    );
    clearTimeout(timer);
    const found = all.find(({ answer }) => reported(answer, "nodes")) ?? all.find(({ answer }) => !answer.error);
    if (found) return found;
    const reasons = all.map(({ machine, answer }) => `\n  ${machine.name}: ${answer.error}`);
    throw new Failure(`no controller answers${reasons.join("")}`);
  }
}

/** A report's JSON, if it succeeded. */
export function reported<T>({ reports }: Answer, name: string): T | undefined {
  const report = reports.get(name);
  try {
    return report?.status === 0 ? (JSON.parse(report.text) as T) : undefined;
  } catch {
    return undefined;
  }
}

/** A Node, as the scripts report it. */
export interface Node {
  readonly name: string;
  readonly uid: string;
  readonly address?: string;
  readonly version: string;
  readonly ready: boolean;
  readonly controller: boolean;
  readonly pool?: string;
  /** The name of its machine, if that takes steps. */
  readonly machine?: string;
}

/** A kubelet may report any text as its address, and ssh would pass that to a shell. */
export function asPoolWorker({ name, uid, address = "" }: Node): PoolWorker {
  const plain = (text: string): string => text.replace(/^\W|[^\w.:-]/g, "_");
  return { address: isIP(address) ? address.replace(/%.*/, "") : plain(name), alias: plain(`${name}.${uid}`) };
}
