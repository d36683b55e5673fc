// A bare-metal cluster whose steps connect to nothing, so that the real Terraform can take it through any history.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ref, TerraformStack, Testing, Token } from "cdktf";
import * as today from "../../platforms/bare-metal";
import { releaseDirectory } from "./build-release";
import type { Release } from "./releases";
import { Workspace } from "./terraform";
import { LAZY_COLLECTOR } from "./tools";

export const METAL = { clusterName: "metal", kubernetesVersion: "v1.34.3", k8sDomainName: "api.example.com" };

export type Props = Partial<today.BareMetalClusterProps>;

/** Controllers c0, c1 and so on, at these generations. */
export const controllers = (...generations: number[]) =>
  generations.map((generation, i) => ({ name: `c${i}`, domain: `c${i}.example.com`, generation }));

export interface Options {
  /** The resources whose id matches fail. */
  readonly failing?: RegExp;
  readonly release?: Release;
  readonly args?: readonly string[];
  /** Adds to the stack, and gives more props. */
  readonly more?: (stack: TerraformStack) => Props;
  /** Adds to the stack, once the cluster is in it. */
  readonly after?: (stack: TerraformStack, cluster: today.BareMetalCluster) => void;
}

export interface Verdict {
  readonly errors: string[];
  readonly warnings: string[];
  /** The addresses of all that would change. */
  readonly changes: string[];
}

/** Takes the provisioners out of a stack's steps. Those whose id matches get one that fails. */
export function disconnect(json: { resource: Record<string, Record<string, object>> }, failing?: RegExp): void {
  for (const [id, step] of Object.entries(json.resource.terraform_data as Record<string, Record<string, unknown>>)) {
    delete step.provisioner;
    delete step.connection;
    if (failing?.test(id)) step.provisioner = [{ "local-exec": { command: "exit 1" } }];
  }
}

export class DryCluster {
  readonly workspace = new Workspace({ env: LAZY_COLLECTOR });
  /** How often each machine was lost. Each loss makes the next plan build it again. */
  losses: Record<string, number> = {};

  load(props: Props, { failing, release, more, after }: Options = {}): Workspace {
    const { BareMetalCluster }: typeof today = release
      ? jest.requireActual(join(releaseDirectory(release), "bare-metal"))
      : today;
    const stack = new TerraformStack(Testing.app(), "test");
    const cluster = new BareMetalCluster(stack, "metal", {
      ...METAL,
      controllers: controllers(0),
      ...more?.(stack),
      ...props,
    });
    for (const machine of cluster.controllers) {
      const triggersReplace = { generation: machine.generation, losses: this.losses[machine.name] ?? 0 };
      const id = `server-${machine.name}`;
      // cdktf's class of this resource would ask Terraform for its version.
      stack.addOverride(`resource.terraform_data.${id}`, { triggers_replace: triggersReplace });
      machine.bindTo(Token.asString(ref(`terraform_data.${id}.id`)));
    }
    after?.(stack, cluster);
    const json = JSON.parse(Testing.synth(stack, true));
    disconnect(json, failing);
    return this.workspace.load(JSON.stringify(json));
  }

  /** With `failing`, the deploy must fail there. */
  deploy(props: Props, options: Options = {}): void {
    const apply = () => this.load(props, options).apply(...(options.args ?? []));
    if (options.failing) expect(apply).toThrow(/local-exec provisioner error/);
    else apply();
  }

  plan(props: Props, options: Options = {}): Verdict {
    const { code, stdout } = this.load(props, options).run("plan", "-json", ...(options.args ?? []));
    const messages = stdout.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
    const said = (severity: string) =>
      messages.filter(({ diagnostic }) => diagnostic?.severity === severity).map(({ diagnostic }) => diagnostic.detail);
    const errors = said("error");
    expect(code).toBe(errors.length > 0 ? 1 : 0);
    const changes = messages.filter(({ type }) => type === "planned_change").map(({ change }) => change.resource.addr);
    return { errors, warnings: said("warning"), changes };
  }

  refusals(props: Props, options?: Options): string[] {
    return this.plan(props, options).errors;
  }

  private get statePath(): string {
    return join(this.workspace.directory, "terraform.tfstate");
  }

  get state(): string {
    return readFileSync(this.statePath, "utf8");
  }

  /** Goes back to an earlier state, or to none. */
  reset(state?: string): void {
    this.losses = {};
    if (state) writeFileSync(this.statePath, state);
    else rmSync(this.statePath, { force: true });
  }

  /** The address of the one resource in state that matches. */
  address(pattern: RegExp): string {
    const all = JSON.parse(this.state).resources.map(({ type, name }) => `${type}.${name}`);
    const found = all.filter((address: string) => pattern.test(address));
    expect(found).toHaveLength(1);
    return found[0];
  }
}
