import { readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { bin, emptyDirectory, REPOSITORY, run, TARBALL } from "./user-app";

test("the tarball holds the compiled source, the scripts of nodes, and nothing else", () => {
  const sources = ["lib", "platforms"]
    .flatMap((top) => readdirSync(join(REPOSITORY, top), { recursive: true }).map((path) => `${top}/${path}`))
    .filter((path) => statSync(join(REPOSITORY, path)).isFile());
  const built = sources
    .flatMap((path) =>
      path.endsWith(".ts") ? [".js", ".js.map", ".d.ts"].map((end) => path.slice(0, -3) + end) : path,
    )
    .map((path) => `dist/${path}`);
  const packed = run(REPOSITORY, "tar", "-tzf", TARBALL).trim().replaceAll("package/", "").split("\n");

  expect(packed).toContainEqual(expect.stringMatching(/^dist\/lib\/scripts\/.*converge\.sh$/));
  expect(packed.sort()).toEqual(["CHANGES.md", "LICENSE", "README.md", "package.json", ...built].sort());
});

test("the tarball has no script that npm runs, warns of or refuses at an install", () => {
  const directory = emptyDirectory();
  writeFileSync(join(directory, "package.json"), "{}");
  run(directory, "npm", "install", "--strict-allow-scripts", "--legacy-peer-deps", "--prefer-offline", TARBALL);

  // An npm that is too old for that option ignores it.
  const scripts = run(directory, "node", "--print", 'Object.keys(require("cdktf-squall/package.json").scripts).join()');
  const names = scripts.trim().split(",");
  expect(names).toContain("build");
  expect(names.filter((name) => /^(prepare|(pre|post)?install)$/.test(name))).toEqual([]);
});

test("npm pack in a clone without its dependencies says what to run first", () => {
  const clone = emptyDirectory();
  run(clone, "git", "clone", "--quiet", REPOSITORY, ".");
  expect(() => run(clone, "npm", "pack")).toThrow("First run: npm ci");
});

test("the examples and the tutorials name the version that is packed", () => {
  const { version } = JSON.parse(run(REPOSITORY, "tar", "-xzOf", TARBALL, "package/package.json"));
  const named = (pattern: string, ...paths: string[]) =>
    new Set(
      run(REPOSITORY, "git", "grep", "-ohE", pattern, "--", ...paths)
        .trim()
        .split("\n"),
    );
  expect(named('"cdktf-squall": ".*"', "examples")).toEqual(new Set([`"cdktf-squall": "^${version}"`]));
  expect(named("cdktf-squall-[0-9.]+tgz", "README.md", "docs")).toEqual(new Set([`cdktf-squall-${version}.tgz`]));
});

test("publint finds nothing", () => {
  expect(run(REPOSITORY, bin("publint"), "run", TARBALL, "--strict")).toContain("All good!");
});

test("attw finds nothing", () => {
  expect(run(REPOSITORY, bin("attw"), TARBALL, "--no-definitely-typed")).toContain("No problems found");
});
