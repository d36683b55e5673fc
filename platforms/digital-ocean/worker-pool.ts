import type { Droplet } from "@cdktf/provider-digitalocean/lib/droplet";
import { Tag } from "@cdktf/provider-digitalocean/lib/tag";
import { Construct } from "constructs";
import {
  Fleet,
  Host,
  hostKeyConfig,
  type IWorkerPool,
  MACHINE_NAMES,
  Pool,
  type PoolDefinition,
  type PoolPlacement,
} from "../../lib/cluster";
import { ignitionFile } from "../../lib/files";
import { type BaseConfig, renderUserData } from "../../lib/ignition";
import { DataResource, expression, fingerprint, named } from "../../lib/terraform";
import { shortName } from "../../lib/validation";
import { DIGITAL_OCEAN } from "./definition";
import { asDroplet } from "./machine";
import { MAX_NAME, resourceName } from "./names";
import type { DigitalOceanWorkerPoolOptions } from "./props";
import type { DigitalOceanSite } from "./rollout";
import { POOL_RULES } from "./rules";
import { newVolumes, withVolumes } from "./volumes";

const DIGITAL_OCEAN_POOL: PoolDefinition<DigitalOceanWorkerPoolOptions, DigitalOceanSite, void> = {
  platform: DIGITAL_OCEAN,
  rules: POOL_RULES,
  renamed: MACHINE_NAMES,
  plan: () => undefined,
};

// Terraform destroys replaced machines all at once, however they are chained. So each droplet is create_before_destroy:
// it then outlasts every step that depends on it, and those join its successor and drain it. The two are members at
// once, so each has a random revision in its name and instance. The flag spreads to all that a droplet depends on, which
// must never include a controller or a step.

const SUFFIX_LENGTH = 6;

/** In the user data, the revision makes the provider replace a droplet rather than rename it. */
function revisionFile(revision: string): BaseConfig {
  return {
    storage: { files: [ignitionFile({ path: "/etc/squall-revision", content: `${revision}\n`, mode: 0o644 })] },
  };
}

/** Droplets of one kind. When they must change, new ones join before the old ones are drained. */
export class DigitalOceanWorkerPool extends Construct implements IWorkerPool {
  /** The pool's name, which its Nodes have as the label `squall/pool`. */
  readonly name: string;
  /** The Ignition JSON of the workers, with the host key and revision that each droplet has of its own left empty. */
  readonly userData: string;
  /** On this pool's droplets alone, for firewalls and balancers of your own. */
  readonly tag: Tag;
  /** One for each worker, by index. */
  readonly droplets: Droplet[] = [];

  constructor(scope: Construct, id: string, props: DigitalOceanWorkerPoolOptions & PoolPlacement) {
    super(scope, id);
    const pool = new Pool(this, DIGITAL_OCEAN_POOL, props);
    const { name, props: p } = pool;
    const { droplets, workers, deployment } = pool.site;
    const common = { ...droplets, tags: { ...droplets.tags, ...p.tags } };
    const { dataDisks = [], kubernetesVersion } = p;
    const platform = withVolumes(common.platform, dataDisks);
    const isOrdinary = platform === common.platform && pool.settings === common.settings;
    const fleet = isOrdinary
      ? workers
      : new Fleet({ ...workers.blueprint, scope: this, settings: pool.settings }, "worker", platform);
    const { snippets = [], instanceType: size = "s-2vcpu-2gb", osImage: image = common.osImage } = p;
    const { settings, provider } = common;
    this.name = name;

    this.tag = new Tag(this, "tag", { provider, name: resourceName(settings.clusterName, name, "pool") });
    this.userData = renderUserData(this, "user-data", {
      os: settings.os,
      osChannel: settings.osChannel,
      base: [
        fleet.blueprint.firstBoot.newest,
        hostKeyConfig(""),
        revisionFile(""),
        ...(platform.ignition ? [platform.ignition] : []),
      ],
      reservedPaths: [],
      reservedUnits: [],
      snippets,
      snippetsProp: "snippets",
    });
    const triggersReplace = {
      size,
      image,
      userData: named(this, "user-data-fingerprint", fingerprint(this.userData)),
      ...(dataDisks.length > 0 && { disks: dataDisks.map(({ sizeGiB }) => sizeGiB) }),
      // It may be an older one, which a live kubelet must not get.
      ...(kubernetesVersion && { kubernetesVersion }),
    };
    const node = {
      nodeLabels: { ...p.nodeLabels, "squall/pool": name },
      nodeTaints: p.nodeTaints,
      kubelet: p.kubelet,
      containerd: p.containerd,
    };

    for (let index = 0; index < pool.size.count; index++) {
      const record = new DataResource(this, `revision-${index}`, { triggersReplace });
      const revision = record.id;
      const stem = shortName([settings.clusterName, name, `${index}`], MAX_NAME - SUFFIX_LENGTH - 1);
      const nodeName = `${stem}-${expression([revision], (uuid) => `substr(${uuid}, 0, ${SUFFIX_LENGTH})`)}`;
      const own = { fleet, name: `worker-${name}-${index}`, nodeName, node, snippets, snippetsProp: "snippets" };
      // With each revision, the host is another to the cluster.
      const revised = { ...own, revision: record, ignition: revisionFile(revision) };
      const tags = [common.network.workerTag.name, this.tag.name];
      const volumeIds = newVolumes(this, index, { revision, nodeName }, dataDisks, common);
      // To undo a resize that someone made by hand, the provider would switch the droplet off.
      // It would also detach the volumes of the CSI driver.
      const lifecycle = { createBeforeDestroy: true, ignoreChanges: volumeIds ? ["size", "volume_ids"] : ["size"] };
      const host = new Host(
        this,
        `worker-${index}`,
        revised,
        asDroplet(common, { name: nodeName, size, image, tags, lifecycle, volumeIds }),
      );
      this.droplets.push(host.machine.droplet);
      deployment.rollout.addWorker(host);
    }
    pool.register([]);
  }
}
