// Usage, inside the hub: main.ts NAME RESULT_FILE
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as lab from "../../test/lab/harness";
import { LAB_CACHE } from "../../test/lab/harness/paths";
import type { Row } from "../table";
import { benchBoot } from "./boot";
import { benchChanges } from "./changes";
import { benchSurge } from "./surge";
import { benchTunnel } from "./tunnel";
import { benchUpgrade } from "./upgrade";

const BENCHMARKS: Record<string, () => Promise<Row[]>> = {
  boot: benchBoot,
  changes: benchChanges,
  upgrade: benchUpgrade,
  tunnel: benchTunnel,
  surge: benchSurge,
};

async function main([name, result]: string[]): Promise<void> {
  try {
    writeFileSync(result!, JSON.stringify(await BENCHMARKS[name!]!()));
  } catch (error) {
    const log = join(LAB_CACHE, "bench-failure.log");
    writeFileSync(log, await lab.diagnostics());
    console.error(`Diagnostics: ${log}`);
    throw error;
  }
}

void main(process.argv.slice(2));
