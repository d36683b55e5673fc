import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const ROOT = join(__dirname, "../..");
export const TARBALL = join(process.env.SQUALL_PACKED!, "package.tgz");
export const REPOSITORY = join(process.env.SQUALL_PACKED!, "repository");
export const BINDINGS = { aws: "aws", azure: "azurerm", "google-cloud": "google", "digital-ocean": "digitalocean" };

export const bin = (name: string): string => join(ROOT, "node_modules/.bin", name);
export const emptyDirectory = (): string => mkdtempSync(join(process.env.SQUALL_PACKED!, "app-"));
export const recordedAddresses = (example: string): string =>
  readFileSync(join(ROOT, `api/addresses/${example}.txt`), "utf8");

/** Returns a program's output, or throws it. */
export function run(cwd: string, program: string, ...args: string[]): string {
  // `npm run` tells its children where the checkout is, and a user's shell would not.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(npm_(package|lifecycle|config_local_prefix)|NODE_PATH)/.test(name),
    ),
  );
  const offline = { CHECKPOINT_DISABLE: "1", DISABLE_VERSION_CHECK: "1" };
  const options = { cwd, env: { ...env, ...offline }, encoding: "utf8", timeout: 540_000 } as const;
  const { status, stdout, stderr, error } = spawnSync(program, args, options);
  if (status !== 0) throw new Error(`${program} ${args.join(" ")}: ${error ?? status}\n${stdout}${stderr}`);
  return stdout;
}

interface Manifest {
  type?: string;
  dependencies: Record<string, string>;
  devDependencies?: Record<string, string>;
  overrides?: Record<string, string>;
}

/** An example, copied to a directory outside the checkout. */
export class UserApp {
  readonly directory = emptyDirectory();

  constructor(readonly example: string) {
    cpSync(join(REPOSITORY, "examples", example), this.directory, { recursive: true });
  }

  run(program: string, ...args: string[]): string {
    return run(this.directory, program, ...args);
  }

  edit(file: string, change: (text: string) => string): void {
    const path = join(this.directory, file);
    writeFileSync(path, change(readFileSync(path, "utf8")));
  }

  editManifest(change: (manifest: Manifest) => unknown): void {
    this.edit("package.json", (text) => {
      const manifest = JSON.parse(text) as Manifest;
      change(manifest);
      return JSON.stringify(manifest);
    });
  }

  /** Installs from a tarball or a URL. The compiler and the CLI are the checkout's, as they take a minute to install. */
  install(source = TARBALL): void {
    this.editManifest(({ devDependencies = {} }) => {
      for (const name of ["cdktf-cli", "typescript"]) delete devDependencies[name];
    });
    this.run("npm", "install", "--prefer-offline", "--no-audit", "--no-fund", source);
  }

  /** Swaps the library as the README does, without the CLI. */
  switchToCdktn(): void {
    this.editManifest((manifest) => {
      Object.assign(manifest.dependencies, { cdktf: "npm:cdktn@0.24.0", constructs: "~10.6.0" });
      manifest.overrides = { cdktf: "$cdktf" };
    });
    this.run("npm", "install", "--prefer-offline", "--no-audit", "--no-fund");
  }

  /** The providers whose bindings are installed. */
  bindings(): string[] {
    return readdirSync(join(this.directory, "node_modules/@cdktf")).map((name) => name.replace("provider-", ""));
  }

  /** What the cdktf CLI runs. */
  get command(): string {
    return (JSON.parse(readFileSync(join(this.directory, "cdktf.json"), "utf8")) as { app: string }).app;
  }

  /** Runs a command that synthesizes, by default the app's own, and returns the text of `cdk.tf.json`. */
  synth(...command: string[]): string {
    const [program = "", ...args] = command.length > 0 ? command : this.command.split(" ");
    rmSync(join(this.directory, "cdktf.out"), { recursive: true, force: true });
    this.run(program, ...args);
    return readFileSync(join(this.directory, "cdktf.out/stacks", this.example, "cdk.tf.json"), "utf8");
  }

  has(path: string): boolean {
    return existsSync(join(this.directory, path));
  }

  remove(): void {
    rmSync(this.directory, { recursive: true });
  }
}
