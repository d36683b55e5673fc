import type { ConfigMap, Secret } from "kubernetes-types/core/v1";
import type { ClusterRole, ClusterRoleBinding, Role, RoleBinding } from "kubernetes-types/rbac/v1";
import { Manifest } from "../../addons/manifest";
import { expression } from "../../terraform/expression";
import { KUBELET_CA_CONFIG_MAP } from "../kubelet/configuration";
import type { BootstrapToken } from "./bootstrap-token";
import { ADMIN_GROUP, KUBELET_CLIENT, type Secrets } from "./secrets";
import type { ControlPlaneSettings } from "./settings";

const apiGroup = "rbac.authorization.k8s.io";
const apiVersion = `${apiGroup}/v1` as const;
const CSR = "system:certificates.k8s.io:certificatesigningrequests";

function grant(name: string, role: string, subject?: string, kind = "Group"): ClusterRoleBinding {
  return {
    apiVersion,
    kind: "ClusterRoleBinding",
    metadata: { name: `squall:${name}` },
    roleRef: { apiGroup, kind: "ClusterRole", name: role },
    subjects: subject === undefined ? undefined : [{ apiGroup, kind, name: subject }],
  };
}

/** Workers that take a bundle take turns to restart, by entering their names in this ConfigMap. */
function turnObjects(): (ConfigMap | Role | RoleBinding)[] {
  const metadata = { name: "squall-turn", namespace: "kube-system" };
  const { name } = metadata;
  return [
    { apiVersion: "v1", kind: "ConfigMap", metadata },
    {
      apiVersion,
      kind: "Role",
      metadata,
      rules: [{ apiGroups: [""], resources: ["configmaps"], resourceNames: [name], verbs: ["get", "patch"] }],
    },
    {
      apiVersion,
      kind: "RoleBinding",
      metadata,
      roleRef: { apiGroup, kind: "Role", name },
      subjects: [{ apiGroup, kind: "Group", name: "system:nodes" }],
    },
  ];
}

function tokenSecret(bootstrapToken: BootstrapToken): Secret {
  return {
    apiVersion: "v1",
    kind: "Secret",
    // The id is no secret: it stands in the name of every joining node's user.
    metadata: {
      name: `bootstrap-token-${expression([bootstrapToken.id], (id) => `nonsensitive(${id})`)}`,
      namespace: "kube-system",
    },
    type: "bootstrap.kubernetes.io/token",
    stringData: {
      "token-id": bootstrapToken.id,
      "token-secret": bootstrapToken.secret,
      "usage-bootstrap-authentication": "true",
    },
  };
}

/** For metrics-server. Controllers approve no serving certificate before it is there, by when all of them sign alike. */
function kubeletCaObject(certificates: string): ConfigMap {
  const metadata = { name: KUBELET_CA_CONFIG_MAP, namespace: "kube-system" };
  return { apiVersion: "v1", kind: "ConfigMap", metadata, data: { "ca.crt": certificates } };
}

/** Lets admins in, and nodes join and leave. */
export function accessManifest(
  settings: ControlPlaneSettings,
  { kubeletCa }: Secrets,
  token?: BootstrapToken,
): Manifest {
  // NodeRestriction confines each kubelet to its own Node.
  const leave: ClusterRole = {
    apiVersion,
    kind: "ClusterRole",
    metadata: { name: "squall:leave" },
    rules: [{ apiGroups: [""], resources: ["nodes"], verbs: ["delete"] }],
  };
  return new Manifest({
    name: "access",
    objects: [
      grant("admins", "cluster-admin", ADMIN_GROUP),
      grant("kubelet-client", "system:kubelet-api-admin", KUBELET_CLIENT, "User"),
      ...(token
        ? [
            grant("request-certificate", "system:node-bootstrapper", "system:bootstrappers"),
            grant("approve-new", `${CSR}:nodeclient`, "system:bootstrappers"),
          ]
        : []),
      // joiners.sh gives these their subjects, so that another worker changes no add-on.
      ...(settings.join === "identity"
        ? [grant("join-request", "system:node-bootstrapper"), grant("join-approve", `${CSR}:selfnodeclient`)]
        : []),
      // In an overlap, a certificate of the old CA could renew itself into one of the new.
      ...(settings.certificates.trustPrevious
        ? []
        : [grant("approve-renewal", `${CSR}:selfnodeclient`, "system:nodes")]),
      leave,
      grant("leave", "squall:leave", "system:nodes"),
      ...turnObjects(),
      ...(token ? [tokenSecret(token)] : []),
      ...(kubeletCa ? [kubeletCaObject(kubeletCa.trusted)] : []),
    ],
  });
}
