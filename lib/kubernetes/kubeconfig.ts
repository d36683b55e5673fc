/** A kubeconfig with one context, whose cluster, user and context share a name. */
export function kubeconfig(name: string, cluster: Record<string, string>, user: object): object {
  return {
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name, cluster }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    "current-context": name,
  };
}

/** A kubeconfig for a client on a controller. It names its files, so that they can be renewed there. */
export function localKubeconfig(server: string, files: { ca: string; certificate: string; key: string }): object {
  return kubeconfig(
    "local",
    { server, "certificate-authority": files.ca, "tls-server-name": "localhost" },
    { "client-certificate": files.certificate, "client-key": files.key },
  );
}
