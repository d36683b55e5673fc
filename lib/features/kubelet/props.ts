import type { ComponentOptions } from "../components/props";
import type { ContainerdOptions } from "../containerd/props";

/** Options of a kubelet. */
export interface KubeletOptions extends ComponentOptions {
  /**
   * Fields of `KubeletConfiguration`. They are merged deeply over ours, and `null` brings back the kubelet's default.
   * @default - none
   */
  readonly config?: Readonly<Record<string, unknown>>;
}

/** What a worker registers with, in a pool or alone. */
export interface NodeProps {
  /**
   * Labels of the Node.
   * @default - only those that every worker has
   */
  readonly nodeLabels?: Readonly<Record<string, string>>;
  /**
   * Taints of the Node, such as `"batch=true:NoSchedule"`.
   * @default - none
   */
  readonly nodeTaints?: readonly string[];
  /**
   * Kubelet options, laid over the cluster's.
   * @default - the cluster's
   */
  readonly kubelet?: KubeletOptions;
  /**
   * Options of containerd, laid over the cluster's.
   * @default - the cluster's
   */
  readonly containerd?: ContainerdOptions;
}

/** The kubelets of a cluster. */
export interface KubeletProps {
  /**
   * Options of every kubelet. A pool's own are laid over them.
   * @default - none
   */
  readonly kubelet?: KubeletOptions;
  /**
   * Lets controllers run any pod, and serve ingress, so that a cluster needs no workers. It changes in place.
   * @default false
   */
  readonly schedulableControllers?: boolean;
  /**
   * Gives each kubelet a serving certificate for its own name and addresses, which the API server and `MetricsServer`
   * verify. It changes in place, and pools replace their workers.
   * @default false
   */
  readonly verifyKubelets?: boolean;
}
