import { KUBELET_CA_CONFIG_MAP } from "../features/kubelet/configuration";
import { type CatalogSettings, type Part, TYPED_RULES, TypedAddon, type TypedAddonProps } from "./typed-addon";

const CA_DIRECTORY = "/etc/kubelet-ca";

/** metrics-server takes only what every typed add-on does. */
export type MetricsServerProps = TypedAddonProps;

/** metrics-server, for `kubectl top` and HorizontalPodAutoscalers. It runs in `kube-system`. */
export class MetricsServer extends TypedAddon<MetricsServerProps> {
  constructor(props: MetricsServerProps = {}) {
    super({ kind: "MetricsServer", name: "metrics-server", namespace: "kube-system", rules: TYPED_RULES }, props);
  }

  /** @internal */
  protected parts(settings: CatalogSettings): Part[] {
    // Unless someone approves their requests for serving certificates, kubelets sign their own.
    const { verifyKubelets } = settings;
    const selfSigned = !verifyKubelets && settings.kubelet.config?.serverTLSBootstrap !== true;
    const defaultArgs = [
      "--cert-dir=/tmp",
      "--kubelet-preferred-address-types=InternalIP",
      "--kubelet-use-node-status-port",
      "--metric-resolution=15s",
      ...(selfSigned ? ["--kubelet-insecure-tls"] : []),
      ...(verifyKubelets ? [`--kubelet-certificate-authority=${CA_DIRECTORY}/ca.crt`] : []),
    ];
    const ca = {
      extraVolumes: [{ name: "kubelet-ca", configMap: { name: KUBELET_CA_CONFIG_MAP } }],
      extraVolumeMounts: [{ name: "kubelet-ca", mountPath: CA_DIRECTORY, readOnly: true }],
    };
    return [
      {
        name: this.name,
        repository: "https://kubernetes-sigs.github.io/metrics-server",
        chart: "metrics-server",
        version: "3.13.1",
        images: ["registry.k8s.io/metrics-server/metrics-server:v0.8.1"],
        // Not in `args`, which a user's list would replace.
        values: { defaultArgs, ...(verifyKubelets && ca) },
      },
    ];
  }
}
