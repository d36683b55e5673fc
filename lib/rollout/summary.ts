import { Lazy, type ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import type { EtcdRestore } from "../features/etcd/props";
import { parseSnapshotSource } from "../features/etcd/snapshot-source";
import { addressOf } from "../terraform/address";
import type { DataResource } from "../terraform/data";
import { expression } from "../terraform/expression";
import { isPending, milestone } from "../terraform/pending";
import { hasToken, literal } from "../terraform/text";
import { warnUnless } from "../terraform/warning";
import type { Member } from "./bundle";
import type { Settings } from "./settings";
import { say, shortHash } from "./step";

const HEADINGS = {
  addons: "Add-ons to install, change or remove",
  components: "Components to restart",
  files: "Files to update, with no restart",
  machines: "Machines to build, rebuild or remove",
  pools: "Pools to roll",
  restore: "RESTORE THAT REPLACES ALL OF THE CLUSTER'S DATA, once for each id",
  secrets: "Secrets to encrypt again",
  versions: "Versions",
} as const;

type Section = keyof typeof HEADINGS;

/** The parts of a bundle that restart nothing. */
const QUIET = ["base", "registries"];

/** A URL may hold a signature, and a token anything. */
function shownSource({ snapshot }: EtcdRestore): string {
  if (parseSnapshotSource(snapshot).kind === "url") return "a URL";
  return hasToken(snapshot) ? "the store" : snapshot;
}

/**
 * Says in a plan what the deploy will do. It is a record of all that the cluster runs, so Terraform's own diff of it lists
 * what changes. As triggers it is shown once, where an input would be shown again as the output.
 */
export class Summary extends Construct {
  private readonly sections: Record<string, Record<string, string>> = {};
  private readonly record: DataResource;
  private readonly clusterName: string;

  constructor(
    scope: Construct,
    id: string,
    { clusterName, kubernetesVersion, encryptionKeyGeneration, certificates }: Settings,
  ) {
    super(scope, id);
    this.clusterName = clusterName;
    // Terraform shows an entry of this name even when it is unchanged.
    const name = literal(`What this deploy does to cluster ${clusterName}. A new summary lists all that there is.`);
    const triggersReplace = Lazy.anyValue({ produce: () => ({ name, ...this.sections }) }) as never;
    this.record = milestone(this, "Default", { triggersReplace });
    this.add("versions", "Kubernetes", kubernetesVersion);
    const { keyGeneration, trustPrevious } = certificates;
    const previous = trustPrevious ? "still trusted" : "REFUSED";
    if (keyGeneration > 0) this.add("versions", "Keys", `generation ${keyGeneration}; earlier ones are ${previous}`);
    if (encryptionKeyGeneration > 0)
      this.add("secrets", "all", `under the key of generation ${encryptionKeyGeneration}`);
  }

  /** `value` changes whenever the deploy has something to do about `key`. */
  add(section: Section, key: string, value: string): void {
    (this.sections[HEADINGS[section]] ??= {})[literal(key)] = literal(value);
  }

  addMachine(host: Member["host"]): void {
    this.add("machines", host.name, `generation ${host.generation}, machine ${shortHash([host.machine.id])}`);
  }

  addMember({ host, parts }: Member): void {
    this.addMachine(host);
    const hash = (names: readonly string[]): string =>
      shortHash(parts.filter(({ component }) => names.includes(component)).map((part) => part.fingerprint));
    for (const name of new Set(parts.map(({ component }) => component))) {
      if (!QUIET.includes(name)) this.add("components", `${name} on ${host.name}`, hash([name]));
    }
    this.add("files", host.name, hash(QUIET));
  }

  /** `hashes` are those of the triggers of a set of add-ons. */
  setAddons(sets: readonly { readonly hashes: Readonly<Record<string, string>> }[]): void {
    delete this.sections[HEADINGS.addons];
    for (const { hashes } of sets) {
      for (const [trigger, hash] of Object.entries(hashes)) {
        if (trigger.startsWith("addon/"))
          this.add("addons", trigger.slice("addon/".length), shortHash([hash, hashes.images!]));
      }
    }
  }

  /** `step` runs the restore. */
  addRestore(restore: EtcdRestore, step: DataResource): void {
    this.add("restore", `id ${restore.id}`, `from ${shownSource(restore)}`);
    warnUnless(
      step,
      expression([isPending(step)], (pending) => `!${pending}`),
      `This deploy REPLACES ALL DATA of cluster ${this.clusterName} with a snapshot from ${shownSource(restore)} ` +
        `(etcd.restore, id "${restore.id}"). All that was written since that snapshot is lost, and the API is down meanwhile.`,
    );
  }

  /**
   * The summary is written as a deploy starts, so one that fails before `end` leaves work that it no longer lists. Returns
   * the addresses of the two resources that tell.
   */
  watch(end: readonly ITerraformDependable[]): { readonly began: string; readonly finished: string } {
    const provisioners = say(
      `Cluster ${this.clusterName} is deployed. For a kubeconfig, run: npx squall kubeconfig --cluster ${this.clusterName} --merge`,
    );
    const done = milestone(this, "done", {
      triggersReplace: this.record.id as never,
      dependsOn: [...end],
      provisioners,
    });
    warnUnless(
      done,
      expression([done, this.record].map(isPending), (unfinished, isNew) => `!${unfinished} || ${isNew}`),
      `The last deploy of cluster ${this.clusterName} did not finish. This one does what is left of that one's summary. ` +
        "If a controller did not answer, start it, or name it in unreachableControllers.",
    );
    return { began: addressOf(this.record), finished: addressOf(done) };
  }
}
