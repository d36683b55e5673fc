// What platforms use of the core, and of the layers that it brings together.
export { hasAutoscaler } from "../catalog/cluster-autoscaler";
export { type NodePlatform, OWN_MACHINES, type Platform } from "../features/basics/platform";
export type { Architecture } from "../features/basics/props";
export { withRuntimeLabels } from "../features/containerd/runtime-classes";
export { withDataDisks } from "../features/disks/mounts";
export type { DataDisk, DataDiskProps } from "../features/disks/props";
export { DATA_DISK_RULES } from "../features/disks/rules";
export { storePrefix } from "../features/etcd/snapshot-source";
export type { NodeProps } from "../features/kubelet/props";
export { NODE_RULES } from "../features/kubelet/settings";
export { type Flow, flows } from "../features/networking/flows";
export type { NetworkingSettings } from "../features/networking/settings";
export { CONTROL_PLANE_TOLERATION } from "../features/networking/tolerations";
export type { OperatingSystem } from "../features/os/props";
export { noProxy } from "../features/registries/proxy";
export type { CloudTunnel } from "../features/ssh/tunnel";
export type { Blueprint } from "../node/blueprint";
export { hostKeyConfig } from "../node/first-boot";
export { joinGraceMinutes } from "../node/health-gate";
export { BuildCheck, type BuildRule } from "../rollout/build-check";
export { Fleet } from "../rollout/fleet";
export { neverLower, OLD_VALUE, unchanged } from "../rollout/guard";
export { Host, type Machine, type MakeMachine } from "../rollout/host";
export type { Settings } from "../rollout/settings";
export { Bootstrap } from "./bootstrap";
export type { CloudClusterProps, ControllersProps, MachineProps, WorkerPoolProps } from "./cloud-props";
export {
  CLOUD_CLUSTER_RULES,
  cloudPlatform,
  CONTROLLERS_RULES,
  DEFAULT_HOST_CIDR,
  poolSize,
  type PoolSize,
  WORKER_POOL_RULES,
} from "./cloud-rules";
export { type ControllerSlot, controllerSlots, newFleet } from "./controllers";
export { ClusterCore } from "./core";
export type { PlatformDefinition } from "./definition";
export { Deployment, type PlatformResources } from "./deployment";
export { describeCluster, DescribedCluster, readDescription } from "./described";
export { DISCOVERY_PATHS, discoveryDocuments } from "./discovery";
export type { ClusterCredentials } from "./dependents";
export type { ICluster, IWorkerPool, PoolPlacement } from "./interfaces";
export { checkDnsPart, composedCore, type PartProps, partWith, readPart, requiredPart, warnOfOwnPart } from "./part";
export { Pool, type PoolDefinition, type Site } from "./pool";
export { guardGroup } from "./pool-guard";
export type { PoolSite } from "./pool-home";
export { POOL_VERSION_RULES, poolSettings, type PoolVersionProps } from "./pool-version";
export { MACHINE_NAMES, TYPHOON_NAMES } from "./renamed";
export { RolloutConstruct } from "./rollout-construct";
export { CLUSTER_RULES, type ClusterProps } from "./settings";
export { joinAudience } from "../features/control-plane/join";
