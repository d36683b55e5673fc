import type { Construct } from "constructs";
import type { Components } from "../../files/files";
import { localKubeconfig } from "../../kubernetes/kubeconfig";
import { toJson } from "../../terraform/text";
import { directoryOf } from "../components/paths";
import { leafFiles, type StaticPod, staticPodFiles } from "../components/static-pod";
import { etcdClusters, etcdPod } from "../etcd/pod";
import { controllerManagerPod, schedulerPod } from "./api-clients";
import { apiServerPod } from "./api-server";
import type { Secrets } from "./secrets";
import type { ControlPlaneSettings } from "./settings";

/** One controller, as its peers know it. */
export interface Controller {
  readonly name: string;
  /** Its primary address, or its name where none is known. */
  readonly host: string;
  readonly addresses: readonly string[];
}

function components(settings: ControlPlaneSettings, pods: readonly StaticPod[]): Components {
  return Object.fromEntries(pods.map((pod) => [pod.name, staticPodFiles(settings, pod)]));
}

/** One controller's members of etcd. */
export function etcdMembers(
  scope: Construct,
  settings: ControlPlaneSettings,
  { etcd }: Secrets,
  controller: Controller,
): Components {
  if (!etcd) return {};
  const member = etcd.ca.issue(scope, "etcd-member", {
    commonName: controller.name,
    uses: ["server_auth", "client_auth"],
    hosts: controller.addresses.length > 0 ? ["127.0.0.1"] : ["127.0.0.1", controller.host],
    addresses: controller.addresses,
  });
  const pods = etcdClusters(settings).map((cluster) =>
    etcdPod(settings, cluster, { ...controller, ca: etcd.ca.trusted, leaf: { ...member, issuer: "etcd" } }),
  );
  return components(settings, pods);
}

/** The other static pods, and the CAs and credentials of our scripts, for controllers that reach their API at `server`. */
export function controlPlane(settings: ControlPlaneSettings, secrets: Secrets, server: string): Components {
  const pods = [
    apiServerPod(settings, secrets),
    controllerManagerPod(settings, secrets, server),
    schedulerPod(settings, secrets, server),
  ];
  const directory = directoryOf("squall");
  const operator = {
    ca: `${directory}/cluster-ca.crt`,
    certificate: `${directory}/client.crt`,
    key: `${directory}/client.key`,
  };
  return {
    ...components(settings, pods),
    base: [
      ...secrets.authorities.flatMap(({ name, trusted, privateKey, previous }) => [
        { path: `${directory}/${name}-ca.crt`, content: trusted },
        { path: `${directory}/${name}-ca.key`, content: privateKey },
        ...(previous
          ? [
              { path: `${directory}/${name}-ca-previous.crt`, content: previous.certificate },
              { path: `${directory}/${name}-ca-previous.key`, content: previous.privateKey },
            ]
          : []),
      ]),
      ...leafFiles(directory, {
        client: secrets.operator,
        ...(secrets.etcd && { "etcd-client": secrets.etcd.operator }),
      }),
      { path: `${directory}/kubeconfig`, content: toJson(localKubeconfig(server, operator)) },
    ],
  };
}
