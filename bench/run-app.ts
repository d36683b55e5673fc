// Runs apps as a user's run: plain Node on the built package, each time in a new process.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import ts from "typescript";
import { PEERS } from "../test/support/build-release";
import { median } from "./table";

const ROOT = join(__dirname, "..");
export const PLATFORMS = readdirSync(join(ROOT, "platforms"));

const directory = mkdtempSync(join(tmpdir(), "squall-bench-"));
process.on("exit", () => rmSync(directory, { recursive: true }));
mkdirSync(join(directory, "node_modules"));
symlinkSync(ROOT, join(directory, "node_modules/cdktf-squall"));
for (const name of ["cdktf", "constructs", "@cdktf"]) {
  symlinkSync(join(ROOT, "node_modules", name), join(directory, "node_modules", name));
}

/** The path of one of the files in apps/. */
export const app = (name: string): string => join(__dirname, "apps", `${name}.js`);

/** Compiles an example, and returns the directory of its main.js and stack.js. */
export function example(platform: string): string {
  const target = join(directory, platform);
  mkdirSync(target, { recursive: true });
  for (const name of ["main", "stack"]) {
    const source = readFileSync(join(ROOT, "examples", platform, `${name}.ts`), "utf8");
    const options = { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2022 };
    writeFileSync(join(target, `${name}.js`), ts.transpile(source, options));
  }
  return target;
}

export interface Synth {
  readonly seconds: number;
  /** Peak resident memory. */
  readonly megabytes: number;
  /** The text of `cdk.tf.json`. */
  readonly json: string;
}

function synth(args: readonly string[]): Synth {
  const stacks = join(directory, "cdktf.out/stacks");
  rmSync(stacks, { recursive: true, force: true });
  const started = performance.now();
  const { status, output } = spawnSync(process.execPath, ["--require", app("probe"), ...args], {
    cwd: directory,
    // For a release, which lies outside of the checkout.
    env: { ...process.env, NODE_PATH: PEERS },
    stdio: ["ignore", "inherit", "inherit", "pipe"],
  });
  const seconds = (performance.now() - started) / 1000;
  if (status !== 0) throw new Error(`node ${args.join(" ")} exited with ${status}`);
  const json = readFileSync(join(stacks, readdirSync(stacks)[0]!, "cdk.tf.json"), "utf8");
  return { seconds, megabytes: Number(output[3]) / 1e6, json };
}

/** The median of each app over some rounds. The apps take turns, so that a busy spell slows them alike. */
export function synthAll(apps: readonly (readonly string[])[], rounds: number): Synth[] {
  const all = Array.from({ length: rounds }, () => apps.map(synth));
  return all[0]!.map(({ json }, index) => ({
    seconds: median(all.map((round) => round[index]!.seconds)),
    megabytes: median(all.map((round) => round[index]!.megabytes)),
    json,
  }));
}
