import { ComputeHealthCheck } from "@cdktf/provider-google/lib/compute-health-check";
import { ComputeInstanceGroupManager } from "@cdktf/provider-google/lib/compute-instance-group-manager";
import { ComputeRegionInstanceGroupManager } from "@cdktf/provider-google/lib/compute-region-instance-group-manager";
import { ComputeRegionInstanceTemplate } from "@cdktf/provider-google/lib/compute-region-instance-template";
import type { ServiceAccount } from "@cdktf/provider-google/lib/service-account";
import { Fn } from "cdktf";
import { Construct } from "constructs";
import { guardGroup, type IWorkerPool, joinGraceMinutes, OLD_VALUE, Pool, type PoolPlacement } from "../../lib/cluster";
import { PORTS } from "../../lib/kubernetes";
import { kubeEnv, share } from "./autoscaler";
import { contextOf } from "./definition";
import { allowAttachingDisks, machineAccount, SCOPES } from "./identity";
import { deviceName, hasGpu, shielding } from "./machine";
import { resourceName } from "./names";
import { nodeInterface, workerTag } from "./network";
import { nodePlatform, SSH_METADATA } from "./node";
import type { GoogleCloudWorkerPoolOptions } from "./props";
import { GOOGLE_CLOUD_POOL } from "./site";
import { defaultZones, zoneAt } from "./zones";

/** Every region has at least this many. */
const ZONES_OF_A_REGION = 3;
/** A new worker is unavailable until it has passed the health check once, and so no old one goes before that. */
const ROLLING = { type: "PROACTIVE", minimalAction: "REPLACE", maxUnavailableFixed: 0 };

/** Workers of one kind, which replace themselves when they change or fail. */
export class GoogleCloudWorkerPool extends Construct implements IWorkerPool {
  /** The pool's name, which its Nodes have as the label `squall/pool`. */
  readonly name: string;
  /** The Ignition JSON that each worker boots with. */
  readonly userData: string;
  /** The workers' identity, which has no role. Grant roles to its `member`. */
  readonly serviceAccount: ServiceAccount;
  /** What each worker is made from. */
  readonly template: ComputeRegionInstanceTemplate;
  /** For rolls and auto-healing. It fails until a worker has joined, and then asks its kubelet. */
  readonly healthCheck: ComputeHealthCheck;
  /** The group of a pool of fixed size. */
  readonly regionalGroup?: ComputeRegionInstanceGroupManager;
  /** The groups of a pool with `minCount` and `maxCount`, as Cluster Autoscaler scales no regional one. */
  readonly zonalGroups: ComputeInstanceGroupManager[] = [];
  /** URLs of the instance groups, for backend services of your own. They name the ports `http` and `https`. */
  readonly instanceGroups: string[];
  /** The network tag of this pool alone. */
  readonly networkTag: string;
  /** @internal Changes whenever a group is replaced or removed. */
  readonly layout: string;
  /** @internal */
  readonly core: object;

  constructor(scope: Construct, id: string, props: GoogleCloudWorkerPoolOptions & PoolPlacement) {
    super(scope, id);
    const pool = new Pool(this, GOOGLE_CLOUD_POOL, props);
    const { name, props: p, site, size, plan: machine } = pool;
    const context = contextOf(site.core.props, site.core.settings);
    const { settings, provider, region } = context;
    const labels = p.tags ? { ...context.labels, ...p.tags } : context.labels;
    this.name = name;
    this.core = site.core;

    const external = settings.platform.externalCloudProvider;
    const parts = [settings.clusterName, name, "pool"];
    const passthrough = external || p.targetPools !== undefined;
    const platform = nodePlatform(p.dataDisks, { routeForwardedIps: passthrough && settings.os === "fedora-coreos" });
    const { acceleratorType, acceleratorCount, spot, imageGeneration } = p;
    const template = {
      ...machine,
      acceleratorType,
      acceleratorCount,
      spot,
      labels,
      ...(imageGeneration && { imageGeneration }),
    };
    const diskEncryptionKey =
      machine.diskEncryptionKey === undefined ? undefined : { kmsKeySelfLink: machine.diskEncryptionKey };
    const disk = { diskType: machine.diskType, labels, diskEncryptionKey };
    const { userData, config } = pool.userData(platform, template, { healthGate: true });
    this.userData = userData;
    this.serviceAccount = machineAccount(this, context, [name, "pool"]);
    pool.letJoin(this.serviceAccount.uniqueId);
    this.networkTag = resourceName(parts);
    this.template = new ComputeRegionInstanceTemplate(this, "template", {
      provider,
      region,
      labels,
      // The provider's suffix is shorter, and less sure to differ, after a prefix of more than 37.
      namePrefix: `${resourceName(parts, 36)}-`,
      tags: [workerTag(settings.clusterName), this.networkTag],
      machineType: machine.instanceType,
      disk: [
        { ...disk, boot: true, sourceImage: machine.osImage, diskSizeGb: machine.diskSizeGiB },
        ...(machine.dataDiskSizes ?? []).map((diskSizeGb, index) => ({
          ...disk,
          boot: false,
          autoDelete: true,
          deviceName: deviceName(index),
          diskSizeGb,
        })),
      ],
      networkInterface: [nodeInterface(site.core.props, site.subnetwork)],
      canIpForward: settings.networking === "none",
      metadata: {
        ...SSH_METADATA,
        ...(size.autoscaled && { "kube-env": kubeEnv(name, machine.arch, p) }),
        ...(imageGeneration && { "squall-image-generation": `${imageGeneration}` }),
        "user-data": this.userData,
      },
      serviceAccount: { email: this.serviceAccount.email, scopes: SCOPES },
      shieldedInstanceConfig: shielding(machine),
      guestAccelerator: p.acceleratorType ? [{ type: p.acceleratorType, count: p.acceleratorCount ?? 1 }] : undefined,
      scheduling: {
        onHostMaintenance: p.spot || hasGpu(p) ? "TERMINATE" : "MIGRATE",
        automaticRestart: !p.spot,
        // A managed group takes no other action than STOP, after which it makes the machine anew.
        ...(p.spot && { provisioningModel: "SPOT", preemptible: true, instanceTerminationAction: "STOP" }),
      },
      lifecycle: { createBeforeDestroy: true },
    });
    this.healthCheck = new ComputeHealthCheck(this, "health", {
      provider,
      name: resourceName(parts),
      checkIntervalSec: 30,
      timeoutSec: 20,
      healthyThreshold: 1,
      unhealthyThreshold: 6,
      httpHealthCheck: { port: PORTS.kubeletHealth, requestPath: "/healthz" },
    });

    const grants = external ? [allowAttachingDisks(this, context, site.controllers, this.serviceAccount)] : [];
    const given = p.zones ?? context.zones;
    // A regional group keeps its zones in no order.
    const ordered = given && (size.autoscaled ? given : [...given].sort());
    const value = `${size.autoscaled ? "autoscaled" : "fixed"} in ${ordered?.join(", ") ?? "the default zones"}`;
    const guard = guardGroup(this, "guard-layout", size, { value, change: `change from "${OLD_VALUE}" to "${value}"` });
    this.layout = value;
    const common = {
      provider,
      // Google adds five characters.
      baseInstanceName: resourceName(parts, 58),
      version: [{ instanceTemplate: this.template.selfLink }],
      namedPort: (["http", "https"] as const).map((port) => ({ name: port, port: PORTS[port] })),
      targetPools: p.targetPools && [...p.targetPools],
      autoHealingPolicies: { healthCheck: this.healthCheck.id, initialDelaySec: 60 * joinGraceMinutes(settings) },
      dependsOn: [...pool.after, ...site.reachable, ...grants, guard],
    };
    const zones = given ? [...given] : defaultZones(this, context, machine.instanceType);
    if (size.autoscaled) {
      const count = given?.length ?? ZONES_OF_A_REGION;
      for (let index = 0; index < count; index++) {
        const [minSize, maxSize] = [share(size.min, count, index), share(size.max, count, index)];
        const group = new ComputeInstanceGroupManager(this, `group-${index}`, {
          ...common,
          name: resourceName([...parts, `${index}`]),
          // Names must differ across zones, as they name Nodes.
          baseInstanceName: resourceName([...parts, `${index}`], 58),
          zone: zoneAt(zones, index),
          targetSize: share(size.count, count, index),
          updatePolicy: { ...ROLLING, maxSurgeFixed: 1 },
          lifecycle: maxSize > 0 ? { ignoreChanges: ["target_size"] } : undefined,
        });
        this.zonalGroups.push(group);
        if (maxSize > 0) site.scalingGroups?.push({ name: group.instanceGroup, minSize, maxSize });
      }
    } else {
      this.regionalGroup = new ComputeRegionInstanceGroupManager(this, "group", {
        ...common,
        name: resourceName(parts),
        region,
        distributionPolicyZones: zones,
        targetSize: size.count,
        // A regional group must surge by at least its number of zones.
        updatePolicy: { ...ROLLING, maxSurgeFixed: given?.length ?? Fn.lengthOf(zones) },
      });
    }
    const groups = this.regionalGroup ? [this.regionalGroup] : this.zonalGroups;
    this.instanceGroups = groups.map((group) => group.instanceGroup);
    pool.register(groups, config);
  }
}
