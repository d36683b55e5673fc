// What `npm run demo` says before it starts anything.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { type Host, obstacles } from "../lab/demo/needs";
import { emptyDirectory, REPOSITORY } from "./user-app";

const FIT: Host = {
  system: "linux on x64",
  root: true,
  has: () => true,
  go: "go1.26.3\n",
  missingCgroups: [],
  memoryGB: 8,
  diskGB: 20,
  built: false,
  history: true,
};
const lacking = (...programs: string[]): Partial<Host> => ({ has: (program) => !programs.includes(program) });

test.each<Partial<Host>>([{}, { go: "go1.27\n" }, { built: true, diskGB: 5 }])("it may start with %j", (change) => {
  expect(obstacles({ ...FIT, ...change })).toEqual([]);
});

test.each<[string, Partial<Host>]>([
  ["This is darwin on arm64", { system: "darwin on arm64", root: false }],
  ['sudo env "PATH=$PATH" npm run demo', { root: false }],
  ["There is no apt-get", lacking("apt-get")],
  ["apt-get install util-linux iproute2", lacking("ip", "flock", "unshare")],
  ["micromamba is not on PATH", lacking("micromamba")],
  ["Go is not on PATH", { go: "" }],
  ["Go 1.19.8 is too old", { go: "go1.19.8\n" }],
  ["lacks cpuset", { missingCgroups: ["cpuset"] }],
  ["Only 1.5 GB of memory", { memoryGB: 1.5 }],
  ["Only 5.0 GB is free", { diskGB: 5 }],
  ["git fetch --unshallow", { history: false }],
])("it refuses with: %s", (message, change) => {
  expect(obstacles({ ...FIT, ...change })).toEqual([expect.stringContaining(message)]);
});

/** With no program on PATH and a cache of its own, so that it can neither start a lab nor meet one. */
function demo(...args: string[]) {
  const cache = emptyDirectory();
  const command = ["--import", "tsx", "test/lab/demo/main.ts", ...args];
  const env = { PATH: cache, XDG_CACHE_HOME: cache };
  const { status, stdout, stderr } = spawnSync(process.execPath, command, { cwd: REPOSITORY, env, encoding: "utf8" });
  return { status, stdout, stderr, cached: readdirSync(cache) };
}

test("it says what it needs, then all that is missing, and builds nothing", () => {
  expect(demo()).toEqual({
    status: 1,
    stdout: expect.stringContaining("It needs:"),
    stderr: expect.stringMatching(/cannot start[^]*micromamba is not on PATH[^]*Go is not on PATH/),
    cached: [],
  });
});

test("it refuses a command that it does not know", () => {
  expect(demo("down")).toMatchObject({ status: 1, stderr: "Usage: npm run demo [-- stop]\n" });
});
