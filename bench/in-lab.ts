import { readFileSync } from "node:fs";
import { join } from "node:path";
import { down, enter, up } from "../test/lab/harness/lifecycle";
import { statePath } from "../test/lab/harness/paths";
import type { Row } from "./table";

/** Runs one of the measurements of lab/main.ts in a fresh lab. */
export async function inLab(name: "boot" | "upgrade" | "changes" | "tunnel" | "surge"): Promise<Row[]> {
  await up(false);
  try {
    const result = statePath("bench.json");
    const command = [process.execPath, "--import", "tsx", join(__dirname, "lab/main.ts"), name, result];
    const { LAB_VERBOSE, BENCH_ROUNDS } = process.env;
    const code = await enter(command, { LAB_VERBOSE, BENCH_ROUNDS });
    if (code !== 0) throw new Error(`The ${name} benchmark exited with ${code}.`);
    return JSON.parse(readFileSync(result, "utf8")) as Row[];
  } finally {
    down();
  }
}
