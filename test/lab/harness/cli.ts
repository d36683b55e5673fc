import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { KUBERNETES_MINORS } from "../../../lib/kubernetes/versions";
import { etcdRelease, matchbox, metricsServerRelease, mirrorMatchboxProvider } from "../../support/go-programs";
import { tool } from "../../support/tools";
import { installSquall, installTerrain } from "./installed";
import { down, enter, typescript, up } from "./lifecycle";
import { CHECKOUT, LAB_CACHE, SCRIPTS } from "./paths";

const USAGE = `Usage: npm run lab -- COMMAND
  up | down
  deploy|plan|destroy SPEC.json [--direct]
  exec NODE SCRIPT...
  boot|reboot|poweroff|unplug|destroy-node|cut|reconnect NODE
  kubectl ARGUMENT...
  run COMMAND...
  diagnose | reset`;

/** One waits out deadlines for a quarter of an hour, and the other needs other people's charts. */
const ONLY_WHEN_NAMED = ["interrupt", "addon-pods"];

/** The hub has no uplink, so the programs that only one scenario runs are installed before it. */
const PROGRAMS: Record<string, () => unknown> = {
  "addon-pods": () => [tool("traefik"), metricsServerRelease()],
  cli: installSquall,
  etcd: () => etcdRelease(KUBERNETES_MINORS.at(-1)),
  matchbox: () => [matchbox(), mirrorMatchboxProvider(join(LAB_CACHE, "providers"))],
  terrain: installTerrain,
};

/** Runs each scenario in a lab of its own. Arguments from the first option on are jest's. */
async function test(args: string[]): Promise<number> {
  const firstOption = args.findIndex((arg) => arg.startsWith("-"));
  const names = firstOption < 0 ? args : args.slice(0, firstOption);
  const directory = join(CHECKOUT, "test/lab");
  const files = readdirSync(directory, { recursive: true, encoding: "utf8" }).filter((file) =>
    file.endsWith(".test.ts"),
  );
  const scenarios = new Map(files.sort().map((file) => [basename(file, ".test.ts"), join(directory, file)]));
  const chosen = (
    names.length > 0 ? names : [...scenarios.keys()].filter((name) => !ONLY_WHEN_NAMED.includes(name))
  ).map((name) => {
    const file = scenarios.get(name);
    if (!file) throw new Error(`There is no scenario ${name}. Choose from: ${[...scenarios.keys()].join(", ")}`);
    return file;
  });

  if (!process.env.LAB_NO_BUILD) execFileSync("npm", ["run", "--silent", "build"], { cwd: CHECKOUT, stdio: "inherit" });
  const { LAB_KEEP, LAB_DIRECT, LAB_VERBOSE, LAB_SEED } = process.env;
  const LAB_CHARTS = process.env.LAB_CHARTS && resolve(process.env.INIT_CWD ?? "", process.env.LAB_CHARTS);
  const jest = [
    ...[join(CHECKOUT, "node_modules/.bin/jest"), "--selectProjects=lab", "--runInBand", "--verbose", "--forceExit"],
    // A deploy has 15 minutes, and says more than jest when they run out. Five controllers on two slow cores need ten.
    "--testTimeout=1200000",
    `--testEnvironment=${join(__dirname, "environment.ts")}`,
    ...args.slice(names.length),
  ];
  let failed = false;
  for (const file of chosen) {
    PROGRAMS[basename(file, ".test.ts")]?.();
    await up(Boolean(LAB_KEEP));
    const code = await enter([...jest, "--runTestsByPath", file], {
      LAB_KEEP,
      LAB_DIRECT,
      LAB_VERBOSE,
      LAB_SEED,
      LAB_CHARTS,
    });
    failed ||= code !== 0;
    if (failed && LAB_KEEP) {
      console.error("The lab is still running. End it with: npm run lab -- down");
      break;
    }
    down();
  }
  return failed ? 1 : 0;
}

async function main([command, ...args]: string[]): Promise<number> {
  const [subject = "", ...rest] = args;
  switch (command) {
    case "test":
      return test(args);
    case "up":
      await up(true);
      return 0;
    case "down":
      down();
      return 0;
    case "run":
      return enter(args);
    case "kubectl":
      return enter(["kubectl", ...args]);
    case "exec":
      return enter([join(SCRIPTS, "machine.sh"), "exec", subject, "bash", "-c", rest.join(" ")]);
    case "deploy":
    case "plan":
    case "destroy":
      return enter([...typescript("command.ts"), command, resolve(process.env.INIT_CWD ?? "", subject), ...rest], {
        LAB_VERBOSE: "1",
      });
    case "boot":
    case "reboot":
    case "poweroff":
    case "unplug":
    case "destroy-node":
    case "cut":
    case "reconnect":
    case "diagnose":
    case "reset":
      return enter([...typescript("command.ts"), command, subject]);
    default:
      throw new Error(USAGE);
  }
}

main(process.argv.slice(2)).then(
  (code) => (process.exitCode = code),
  (error: Error) => {
    console.error(error.message);
    process.exitCode = 1;
  },
);
