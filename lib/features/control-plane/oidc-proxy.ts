import { replaceAll } from "../../terraform/text";
import type { Problems } from "../../validation/problems";
import { isToken } from "../../validation/show";
import type { EtcdSettings } from "../etcd/settings";
import { noProxy, proxyEnvironment } from "../registries/proxy";
import { issuersOf } from "./oidc";
import type { ApiServerOptions } from "./props";

type Settings = EtcdSettings & { readonly apiServer: ApiServerOptions };

/** Whether Go's reading of no_proxy is sure to except a URL. A domain with a leading dot stands only for those below. */
function isExcepted(url: string, entries: readonly string[]): boolean {
  if (isToken(url)) return false;
  const { hostname, port } = new URL(url);
  return entries.some((entry) => {
    const name = entry.replace(/^\*\./, ".").replace(new RegExp(`:${port || 443}$`), "");
    return name === "*" || `.${hostname}`.endsWith(`.${name}`) || (name.startsWith(".") && hostname.endsWith(name));
  });
}

/** The API server's variables for the proxy. It gets them only for an issuer that it cannot reach otherwise. */
export function issuerProxy(settings: Settings): Record<string, string> {
  const { no_proxy: ours, ...proxy } = proxyEnvironment(settings);
  const { nodeIssuer } = settings.platform;
  const issuers = [
    ...issuersOf(settings.apiServer.oidc).map(({ issuerUrl }) => issuerUrl),
    nodeIssuer?.url ?? [],
  ].flat();
  if (ours === undefined || issuers.every((url) => isExcepted(url, noProxy(settings)))) return {};
  const etcd = (settings.etcd.external?.endpoints ?? []).map((url) =>
    isToken(url) ? replaceAll(url, "https://", "") : new URL(url).hostname,
  );
  // Kubelets are reached at addresses that synth may not know. Go holds only a URL's own address against a range.
  return { ...proxy, no_proxy: [ours, "0.0.0.0/0", "::/0", ...etcd].join() };
}

export function checkIssuerProxy(settings: Settings, problems: Problems): void {
  const url = issuerProxy(settings).https_proxy ?? "";
  if (!url.includes("@") && !isToken(url)) return;
  problems.warn(
    "httpProxy.url",
    "goes into the API server's pod for apiServer.oidc or join, where all who may read the pods of kube-system see any login " +
      "in it; if the issuer can be reached directly, add it to httpProxy.noProxy",
  );
}
