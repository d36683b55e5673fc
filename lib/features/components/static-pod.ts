import type { HTTPGetAction, Pod } from "kubernetes-types/core/v1";
import type { NodeFile } from "../../files/files";
import { sha256 } from "../../terraform/hash";
import { replaceAll, toJson } from "../../terraform/text";
import type { AuthorityName, KeyPair } from "../pki/authority";
import type { PkiSettings } from "../pki/settings";
import { commandLine, type Flags } from "./flags";
import { directoryOf } from "./paths";
import type { HostMount, StaticPodOptions } from "./props";
import type { Component } from "./treatments";

/** As a flag's value, the node's primary address. */
export const NODE_ADDRESS = "$(NODE_ADDRESS)";

/** A part of the control plane. It sees its own directory of the host, and what `mounts` adds. */
export interface StaticPod {
  readonly name: string;
  /** The prop that holds its options. */
  readonly component: Component;
  readonly image: string;
  readonly command: string;
  readonly flags: Flags;
  readonly options: StaticPodOptions;
  readonly environment?: Readonly<Record<string, string>>;
  /** Contents by name, in its directory. */
  readonly files: Readonly<Record<string, string>>;
  /** Each becomes `<name>.crt` and `<name>.key` in its directory. */
  readonly leaves: Leaves;
  readonly mounts?: readonly HostMount[];
  readonly probe: Omit<HTTPGetAction, "path">;
  readonly livePath: string;
  readonly readyPath: string;
  readonly cpu: string;
  readonly capabilities?: string[];
  readonly stopSeconds: number;
}

export type Leaves = Readonly<Record<string, KeyPair & { readonly issuer: AuthorityName }>>;

/** Certificates and keys, with the list by which the controller renews them. */
export function leafFiles(directory: string, leaves: Leaves): NodeFile[] {
  const entries = Object.entries(leaves);
  return [
    ...entries.flatMap(([name, leaf]) => [
      { path: `${directory}/${name}.crt`, content: leaf.certificate },
      { path: `${directory}/${name}.key`, content: leaf.privateKey },
    ]),
    { path: `${directory}/leaves`, content: entries.map(([name, leaf]) => `${name} ${leaf.issuer}\n`).join("") },
  ];
}

/** A file with which a pod signs. In a rotation, a controller uses `previous` until every API server trusts the new one. */
export function signingFile(name: string, content: string, previous?: string): Record<string, string> {
  return { [name]: content, ...(previous !== undefined && { [`${name}.before`]: previous }) };
}

/** A pod that is changed in place gets a volume only if its name is new. */
function volumeName({ hostPath, mountPath }: HostMount): string {
  return `host-${sha256(`${hostPath}\n${mountPath}`).slice(0, 12)}`;
}

function manifest(settings: PkiSettings, pod: StaticPod, mounts: readonly HostMount[]): Pod {
  // The kubelet expands $(NAME) in a command or a variable, and reads $$ as $.
  const asText = (flag: string): string => (flag.endsWith(`=${NODE_ADDRESS}`) ? flag : replaceAll(flag, "$", "$$"));
  const probe = (path: string): object => ({ httpGet: { ...pod.probe, path }, timeoutSeconds: 15 });
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name: pod.name, namespace: "kube-system", labels: { component: pod.name, tier: "control-plane" } },
    spec: {
      hostNetwork: true,
      priority: 2000001000,
      priorityClassName: "system-node-critical",
      terminationGracePeriodSeconds: pod.stopSeconds,
      securityContext: {
        seccompProfile: { type: "RuntimeDefault" },
        seLinuxOptions: settings.os === "fedora-coreos" ? { type: "spc_t" } : undefined,
      },
      containers: [
        {
          name: pod.name,
          image: pod.image,
          imagePullPolicy: "IfNotPresent",
          command: [pod.command, ...commandLine(pod.component, pod.flags, pod.options).map(asText)],
          env: [
            { name: "NODE_ADDRESS", valueFrom: { fieldRef: { fieldPath: "status.hostIP" } } },
            ...Object.entries(pod.environment ?? {}).map(([name, value]) => ({ name, value: asText(value) })),
          ],
          resources: { requests: { cpu: pod.cpu } },
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ["ALL"], add: pod.capabilities } },
          startupProbe: { ...probe(pod.livePath), periodSeconds: 2, failureThreshold: 300 },
          livenessProbe: { ...probe(pod.livePath), periodSeconds: 10, failureThreshold: 8 },
          readinessProbe: { ...probe(pod.readyPath), periodSeconds: 2, failureThreshold: 2 },
          volumeMounts: mounts.map((mount) => ({
            name: volumeName(mount),
            mountPath: mount.mountPath ?? mount.hostPath,
            readOnly: mount.readOnly ?? true,
          })),
        },
      ],
      volumes: mounts.map((mount) => ({ name: volumeName(mount), hostPath: { path: mount.hostPath } })),
    },
  };
}

/** All of a component's files. The node starts it by copying pod.json to the kubelet's directory. */
export function staticPodFiles(settings: PkiSettings, pod: StaticPod): NodeFile[] {
  const directory = directoryOf(pod.name);
  const extras = Object.entries(pod.options.extraFiles ?? {})
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([mountPath, content], index) => ({ mountPath, content, hostPath: `${directory}/extra-${index}` }));
  const { extraMounts = [] } = pod.options;
  const taken = new Set(extraMounts.map(({ hostPath, mountPath = hostPath }) => mountPath));
  const ours = (pod.mounts ?? []).filter(({ hostPath }) => !taken.has(hostPath));
  const mounts = [{ hostPath: directory }, ...ours, ...extras, ...extraMounts];
  return [
    { path: `${directory}/pod.json`, content: toJson(manifest(settings, pod, mounts)) },
    ...Object.entries(pod.files).map(([name, content]) => ({ path: `${directory}/${name}`, content })),
    ...leafFiles(directory, pod.leaves),
    ...extras.map(({ hostPath, content }) => ({ path: hostPath, content })),
  ];
}
