// What the demo needs of its host. It looks, and changes nothing.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, statfsSync } from "node:fs";
import { dirname, join } from "node:path";
import { coerce, lt } from "semver";
import { RELEASES } from "../../support/releases";
import { CACHE } from "../../support/tools";
import { CHECKOUT, LAB_CACHE } from "../harness/paths";

const GO = "1.26.3";
const MEMORY_GB = 3;
const DISK_GB = { first: 15, later: 4 };
const CONTROLLERS = ["cpu", "cpuset", "memory", "pids"];
const HYBRID = [...CONTROLLERS, "cpuacct", "devices", "freezer", "blkio", "systemd", "unified"];

/** Each program, and the Debian package that has it. */
const PACKAGES = {
  curl: "curl",
  flock: "util-linux",
  gcc: "gcc libc6-dev",
  git: "git",
  ip: "iproute2",
  modprobe: "kmod",
  nsenter: "util-linux",
  openssl: "openssl",
  setpriv: "util-linux",
  ssh: "openssh-client",
  sysctl: "procps",
  unshare: "util-linux",
  wget: "wget",
};

export const NEEDS = `The demo starts a Kubernetes cluster of one controller and one worker, as containers on this machine. It needs:

  - Debian 12 or later on x86-64, with cgroup v2 or the hybrid layout of v1
  - root, to make namespaces and cgroups and to load br_netfilter
  - Go ${GO} or later, micromamba, and a few Debian packages, which it names if they are missing
  - ${MEMORY_GB} GB of free memory, and ${DISK_GB.first} GB of free disk (${DISK_GB.later} GB after the first run)
  - on the first run, the internet and about 10 minutes of 2 cores, to build the nodes in root's cache
`;

export interface Host {
  readonly system: string;
  readonly root: boolean;
  readonly has: (program: string) => boolean;
  /** What `go env GOVERSION` prints. */
  readonly go: string;
  readonly missingCgroups: readonly string[];
  readonly memoryGB: number;
  readonly diskGB: number;
  /** Whether the nodes have been built before. */
  readonly built: boolean;
  /** Whether git has the commits of earlier releases, which every lab builds. */
  readonly history: boolean;
}

const read = (path: string): string => (existsSync(path) ? readFileSync(path, "utf8") : "");
const nearest = (path: string): string => (existsSync(path) ? path : nearest(dirname(path)));

function missingCgroups(): string[] {
  const unified = "/sys/fs/cgroup/cgroup.controllers";
  if (!existsSync(unified)) return HYBRID.filter((name) => !existsSync(join("/sys/fs/cgroup", name)));
  return CONTROLLERS.filter((name) => !read(unified).split(/\s/).includes(name));
}

export function thisHost(): Host {
  // The lab adds these two, which a user's PATH lacks on Debian.
  const path = [...(process.env.PATH ?? "").split(":"), "/usr/sbin", "/sbin"];
  const { bavail, bsize } = statfsSync(nearest(CACHE));
  const builds = existsSync(LAB_CACHE) ? readdirSync(LAB_CACHE) : [];
  return {
    system: `${process.platform} on ${process.arch}`,
    root: process.getuid?.() === 0,
    has: (program) => path.some((directory) => existsSync(join(directory, program))),
    go: spawnSync("go", ["env", "GOVERSION"], { encoding: "utf8" }).stdout ?? "",
    missingCgroups: missingCgroups(),
    memoryGB: Number(/^MemAvailable: +(\d+)/m.exec(read("/proc/meminfo"))?.[1]) / 1e6,
    diskGB: (bavail * bsize) / 1e9,
    built: builds.some((name) => name.startsWith("content-") && existsSync(join(LAB_CACHE, name, ".built"))),
    history: Object.values(RELEASES).every(
      (commit) => spawnSync("git", ["cat-file", "-e", commit], { cwd: CHECKOUT }).status === 0,
    ),
  };
}

/** sudo resets PATH, and with it would lose Go, micromamba and a Node of the user's own. */
export const asRoot = (command: string): string => `sudo env "PATH=$PATH" ${command}`;

/** All that keeps the demo from running on a host, each with its remedy. */
export function obstacles(host: Host): string[] {
  if (host.system !== "linux on x64") {
    return [`This is ${host.system}. Run the demo in a virtual machine with Debian on x86-64.`];
  }
  const missing = Object.entries(PACKAGES).filter(([program]) => !host.has(program));
  const packages = [...new Set(missing.map(([, name]) => name))].join(" ");
  const go = coerce(host.go);
  const disk = host.built ? DISK_GB.later : DISK_GB.first;
  return [
    !host.root && `You are not root. Run: ${asRoot("npm run demo")}`,
    !host.has("apt-get") && "There is no apt-get. Run the demo in a virtual machine with Debian.",
    packages && `Some programs are missing. Run: sudo apt-get install ${packages}`,
    !host.has("micromamba") &&
      "micromamba is not on PATH. See https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html",
    (!go || lt(go, GO)) &&
      `${go ? `Go ${go.version} is too old` : "Go is not on PATH"}. See https://go.dev/doc/install`,
    host.missingCgroups.length > 0 &&
      `/sys/fs/cgroup lacks ${host.missingCgroups.join(", ")}. Give a container the host's cgroup namespace.`,
    host.memoryGB < MEMORY_GB && `Only ${host.memoryGB.toFixed(1)} GB of memory is free, of the ${MEMORY_GB} needed.`,
    host.diskGB < disk &&
      `Only ${host.diskGB.toFixed(1)} GB is free for ${CACHE}, of the ${disk} needed. XDG_CACHE_HOME moves it.`,
    host.has("git") && !host.history && "git lacks the project's history. Use a clone, or run: git fetch --unshallow",
  ].filter((each) => typeof each === "string" && each !== "") as string[];
}
