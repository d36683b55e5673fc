import { dependable, type DataConfig, type ITerraformDependable, type RemoteExecProvisioner } from "cdktf";
import type { Construct } from "constructs";
import type { Provisioners } from "../features/ssh/tunnel";
import { SCRIPT_DIRECTORY } from "../files/files";
import { UPLOAD_DIRECTORY } from "../node/first-boot";
import { DataResource } from "../terraform/data";
import { expression } from "../terraform/expression";
import { sha256 } from "../terraform/hash";
import { TIMED } from "../terraform/pending";
import { fingerprint, hasToken } from "../terraform/text";
import type { Host } from "./host";
import { launcher, type Lines } from "./payload";

export type { Provisioners };

interface StepProps {
  readonly provisioners: Provisioners;
  /** Without any, the step runs once. */
  readonly triggers?: Readonly<Record<string, string>> | string;
  readonly after: readonly ITerraformDependable[];
  /** Lets `isPending` tell whether a plan runs it. */
  readonly timed?: boolean;
}

/** A few characters that change with any of some texts, and that a plan may show. */
export function shortHash(texts: readonly string[]): string {
  if (!texts.some(hasToken)) return sha256(JSON.stringify(texts)).slice(0, 12);
  const whole = fingerprint(expression([texts], (list) => `jsonencode(${list})`));
  return expression([whole], (hash) => `substr(${hash}, 0, 12)`);
}

/** Makes a step wait for more than it was made with. */
export function delay(waiting: DataResource, others: readonly ITerraformDependable[]): void {
  waiting.dependsOn?.push(...others.map(dependable));
}

/**
 * Uploads files and runs one of them as root. `command` is a relative path and plain words. A machine that has succeeded
 * with the id `once` does nothing.
 */
export function run(
  host: Host,
  name: string,
  payloads: readonly Lines[],
  command: string,
  once?: string,
): Provisioners {
  const words = [...(once ? ["--once", once] : []), host.name, command].join(" ");
  const destination = `${UPLOAD_DIRECTORY}/${name}`;
  return host.connect(name, (connection) => [
    { type: "file", connection, content: launcher(host, payloads), destination },
    { type: "remote-exec", connection, inline: [`exec sudo bash ${destination} ${words}`] },
  ]);
}

/** Runs a script of the machine's bundle, which travels with every step so that none relies on another's upload. */
export function runScript(host: Host, bundle: readonly Lines[], script: string, ...words: string[]): Provisioners {
  return run(host, script, bundle, bundleCommand(script, ...words));
}

export function bundleCommand(script: string, ...words: string[]): string {
  return [`base${SCRIPT_DIRECTORY}/${script}.sh`, ...words].join(" ");
}

/** Prints a line in a deploy's output. Any shell must take it as it is, so it has only letters, digits and `,.:-`. */
export function say(line: string): Provisioners {
  return [{ type: "local-exec", quiet: true, command: `echo ${line}` } as Provisioners[number]];
}

/**
 * Says what a step is about to do. Terraform's own message for a machine that does not answer cannot be changed, so the
 * way on stands here too.
 */
export function announce({ name, props }: Host, phase = ""): Provisioners {
  const way = `Connecting to ${name}. If it is off, deploy without it by naming it in unreachableControllers.`;
  const line = [phase, props.fleet.blueprint.settings.platform.controllerCount > 1 ? way : ""].join(" ").trim();
  return line ? say(line) : [];
}

export function step(scope: Construct, id: string, { provisioners, triggers, after, timed }: StepProps): DataResource {
  // Most provisioners of a step share a connection, which then stands once, on the resource. One through a tunnel
  // must not, since its port is unknown to the provisioner that opens it. The last of such a step has none.
  const { connection } = provisioners.at(-1) as RemoteExecProvisioner;
  return new DataResource(scope, id, {
    ...(timed && TIMED),
    connection,
    provisioners: provisioners.map((each) =>
      "connection" in each && each.connection === connection ? { ...each, connection: undefined } : each,
    ),
    triggersReplace: triggers as DataConfig["triggersReplace"],
    dependsOn: [...after],
  });
}

/** A step and its twin. A killed Terraform can record an unfinished step as done; the twin then does its work. */
export function twice(
  scope: Construct,
  id: string,
  props: StepProps,
  prelude: Provisioners = [],
): { first: DataResource; done: DataResource } {
  const first = step(scope, id, { ...props, provisioners: [...prelude, ...props.provisioners], timed: false });
  return { first, done: step(scope, `${id}-verify`, { ...props, after: [first] }) };
}

/** The same, with a twin that asks the machine whether the step has finished there, and then does nothing. */
export function twiceIfUnfinished(
  scope: Construct,
  id: string,
  props: Omit<StepProps, "provisioners">,
  prelude: Provisioners,
  work: (once: string) => Provisioners,
): { first: DataResource; done: DataResource } {
  const first = step(scope, id, { ...props, provisioners: [...prelude, ...work("${self.id}")] });
  return { first, done: step(scope, `${id}-verify`, { ...props, provisioners: work(first.id), after: [first] }) };
}
