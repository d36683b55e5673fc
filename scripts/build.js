// Compiles the package into dist/, which has the layout of the source, and copies the scripts there.
//
// package.json runs it as prepack, for `npm pack`, and as postprepare, which npm runs after an install in a clone, also in
// the one that it makes of a git URL. A prepare script would do for both, but npm counts it as an install script of the
// tarball, and warns of it or refuses it.
const { spawnSync } = require("node:child_process");
const { cpSync, existsSync, readdirSync, rmSync } = require("node:fs");
const { join } = require("node:path");

const root = join(__dirname, "..");
const dist = join(root, "dist");
const buildInfo = join(dist, ".tsbuildinfo");
const compiler = join(root, "node_modules/typescript/bin/tsc");

if (!existsSync(compiler)) {
  console.error("Squall cannot be built without its development dependencies. First run: npm ci");
  process.exit(1);
}

// What gets packed is built from nothing. Other builds compile only what changed.
if (process.argv.includes("--clean")) rmSync(dist, { recursive: true, force: true });
const tsc = [compiler, "--project", root, "--incremental", "--tsBuildInfoFile", buildInfo];
if (spawnSync(process.execPath, tsc, { stdio: "inherit" }).status !== 0) process.exit(1);

// tsc leaves the output of a source that is gone.
for (const path of readdirSync(dist, { recursive: true })) {
  const sources = [path, path.replace(/\.(d\.ts|js|js\.map)$/, ".ts")];
  if (join(dist, path) === buildInfo || sources.some((source) => existsSync(join(root, source)))) continue;
  rmSync(join(dist, path), { recursive: true, force: true });
}
for (const top of ["lib", "platforms"]) {
  cpSync(join(root, top), join(dist, top), { recursive: true, filter: (path) => !path.endsWith(".ts") });
}
