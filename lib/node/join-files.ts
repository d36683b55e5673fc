import type { NodePlatform } from "../features/basics/platform";
import { joinAudience } from "../features/control-plane/join";
import { CA_PATH, type NodeRole } from "../features/kubelet/configuration";
import { BOOTSTRAP_KUBECONFIG } from "../features/kubelet/files";
import { type NodeFile, SCRIPT_DIRECTORY } from "../files/files";
import { kubeconfig } from "../kubernetes/kubeconfig";
import { toJson } from "../terraform/text";
import type { Blueprint } from "./blueprint";

/** With `join: "identity"`, where a worker that takes a bundle has the certificate that it joins with. */
export const JOIN_FILES = { certificate: "/etc/kubernetes/kubelet/join.crt", key: "/etc/kubernetes/kubelet/join.key" };

const TOKEN_SCRIPT = `${SCRIPT_DIRECTORY}/token.sh`;
const EXEC_VERSION = "client.authentication.k8s.io/v1";

/** Wraps a platform's script as a credential plugin. The kubelet's environment lacks the proxy, which common.sh sets. */
function credentialPlugin(tokenScript: string): NodeFile {
  const credential = `{apiVersion:"${EXEC_VERSION}",kind:"ExecCredential",status:{token:.}}`;
  const content = `source "\${0%/*}/common.sh"\naudience=$1\n{\n${tokenScript}} | jq -Re '${credential}'\n`;
  return { path: TOKEN_SCRIPT, content };
}

function login(
  { settings, token }: Omit<Blueprint, "scope">,
  role: NodeRole,
  { tokenScript }: NodePlatform,
): [object, ...NodeFile[]] {
  if (settings.join === "identity" && role === "worker") {
    return [{ "client-certificate": JOIN_FILES.certificate, "client-key": JOIN_FILES.key }];
  }
  if (settings.join === "token" || tokenScript === undefined) return [{ token: token("addWorkerPool()") }];
  const args = [TOKEN_SCRIPT, joinAudience(settings)];
  const exec = { apiVersion: EXEC_VERSION, command: "/usr/bin/bash", args, interactiveMode: "Never" };
  return [{ exec }, credentialPlugin(tokenScript)];
}

/** The CA that a node trusts, and what a worker asks for its first certificate with. */
export function joinFiles(blueprint: Omit<Blueprint, "scope">, role: NodeRole, platform: NodePlatform): NodeFile[] {
  const { settings, caCertificate, trustedCertificates = caCertificate } = blueprint;
  const ca = (content: string): NodeFile => ({ path: CA_PATH, content, mode: 0o644 });
  if (role === "controller") return [ca(trustedCertificates)];
  const [user, ...files] = login(blueprint, role, platform);
  const config = kubeconfig("default", { server: settings.apiEndpoint, "certificate-authority": CA_PATH }, user);
  return [ca(caCertificate), { path: BOOTSTRAP_KUBECONFIG, content: toJson(config) }, ...files];
}
