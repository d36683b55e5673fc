import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { install } from "../../support/tools";
import { CHECKOUT, LAB_CACHE } from "./paths";

const DIRECTORY = join(LAB_CACHE, "installed");

/** The `squall` command, where npm has put it. */
export const SQUALL = join(DIRECTORY, "node_modules/.bin/squall");

/** Packs dist/ as it is, and installs the tarball in a new project. */
function installTarball(directory: string, manifest: object, options: string[], PATH = process.env.PATH): void {
  rmSync(directory, { recursive: true, force: true });
  mkdirSync(directory, { recursive: true });
  writeFileSync(join(directory, "package.json"), JSON.stringify(manifest));
  const npm = (...args: string[]): string =>
    execFileSync("npm", [...args, "--prefix", directory, "--ignore-scripts", "--silent"], {
      cwd: directory,
      env: { ...process.env, PATH },
      encoding: "utf8",
    });
  const tarball = npm("pack", CHECKOUT).trim();
  npm("install", ...options, "--prefer-offline", "--no-audit", "--no-fund", `./${tarball}`);
}

/** Installs the tarball without cdktf, which the command must not need. */
export function installSquall(): void {
  installTarball(DIRECTORY, {}, ["--legacy-peer-deps"]);
}

/** The release of CDK Terrain that the README names. Its CLI needs a newer Node than Squall does. */
export const TERRAIN = { version: "0.24.0", node: "22.22.3", directory: join(LAB_CACHE, "terrain") } as const;

/** The directory of that Node's programs. */
export const terrainNode = (): string =>
  join(install(`nodejs-${TERRAIN.node}`, "conda", [`nodejs=${TERRAIN.node}`]), "bin");

/** Makes the lab's app a project of its own, with the tarball, CDK Terrain in place of cdktf, and its CLI. */
export function installTerrain(): void {
  const { version, directory } = TERRAIN;
  const manifest = {
    dependencies: { cdktf: `npm:cdktn@${version}`, constructs: "~10.6.0" },
    devDependencies: { "cdktn-cli": version },
    overrides: { cdktf: "$cdktf" },
  };
  installTarball(directory, manifest, [], `${terrainNode()}:${process.env.PATH}`);
  cpSync(join(CHECKOUT, "test/lab/app"), join(directory, "app"), { recursive: true });
  // The app makes its machines with the script beside it.
  symlinkSync(__dirname, join(directory, "harness"));
}
