// The README's own commands and code, run as they stand there.
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { addresses } from "../../scripts/api/addresses";
import { TERRAIN, terrainNode } from "../lab/harness/installed";
import { Workspace } from "../support/terraform";
import { emptyDirectory, recordedAddresses, REPOSITORY, run, TARBALL } from "./user-app";

const README = readFileSync(join(REPOSITORY, "README.md"), "utf8");
let directory: string;
beforeEach(() => (directory = emptyDirectory()));
afterEach(() => rmSync(directory, { recursive: true }));

/** The first block of a language after a heading. */
function block(heading: string, language: string): string {
  const [, section = ""] = README.split(`# ${heading}\n`);
  const code = new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\`$`, "m").exec(section)?.[1];
  if (!code) throw new Error(`The README has no ${language} block under "${heading}".`);
  return code;
}

function follow(commands: string): void {
  const script = commands.replace(/path\/to\/cdktf-squall-[\d.]+tgz/, TARBALL);
  run(directory, "env", "npm_config_prefer_offline=true", "npm_config_yes=true", "bash", "-ec", script);
}

const synthesized = (stack: string) => readFileSync(join(directory, "cdktf.out/stacks", stack, "cdk.tf.json"), "utf8");

test("an app from cdktf init takes the tarball, and synthesizes the README's cluster, which Terraform finds valid", () => {
  const answers = "--project-name=app --project-description=app --enable-crash-reporting=false";
  follow(block("In an app from `cdktf init`", "sh").replace(/ init .*/, `$& ${answers}`));
  writeFileSync(join(directory, "main.ts"), block("Squall", "ts"));
  follow("npx cdktf synth");

  const workspace = new Workspace();
  try {
    expect(workspace.load(synthesized("production")).validate()).toContain("is valid");
  } finally {
    workspace.remove();
  }
});

test("an example that is switched to CDK Terrain has the addresses that it had", () => {
  cpSync(join(REPOSITORY, "examples/bare-metal"), directory, { recursive: true });
  const PATH = `${terrainNode()}:$PATH`;
  follow(`PATH=${PATH}\n${block("CDK Terrain and OpenTofu", "sh").replace("cdktn deploy", "cdktn synth")}`);

  expect(JSON.parse(synthesized("bare-metal"))["//"].metadata.version).toBe(TERRAIN.version);
  expect(addresses(synthesized("bare-metal"))).toBe(recordedAddresses("bare-metal"));
});
