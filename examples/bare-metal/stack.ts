import { Fn, TerraformOutput, TerraformStack } from "cdktf";
import { BareMetalCluster, MatchboxProvider } from "cdktf-squall/bare-metal";
import type { Construct } from "constructs";

const MATCHBOX_HOST = "matchbox.example.com";
/** Holds ca.crt, client.crt and client.key for Matchbox's API. */
const MATCHBOX_CREDENTIALS = "~/.config/matchbox";
/** A stable release of Fedora CoreOS. */
const OS_VERSION = "44.20260802.3.1";
/** It is erased on every machine. */
const INSTALL_DISK = "/dev/sda";
/** Resolves to the controllers, or to a balancer in front of them. */
const API_NAME = "mercury.example.com";
/** Each domain resolves to the address that DHCP gives the machine. */
const CONTROLLERS = [{ name: "node1", domain: "node1.example.com", mac: "52:54:00:00:00:01" }];
const WORKERS = [
  { name: "node2", domain: "node2.example.com", mac: "52:54:00:00:00:02" },
  { name: "node3", domain: "node3.example.com", mac: "52:54:00:00:00:03" },
];
/** Your public keys, if you want to log in as `core` yourself. */
const SSH_AUTHORIZED_KEYS: string[] = [];

export class BareMetalStack extends TerraformStack {
  constructor(scope: Construct, id: string) {
    super(scope, id);
    const credential = (name: string): string => Fn.file(Fn.pathexpand(`${MATCHBOX_CREDENTIALS}/${name}`));
    new MatchboxProvider(this, "matchbox", {
      endpoint: `${MATCHBOX_HOST}:8081`,
      ca: credential("ca.crt"),
      clientCert: credential("client.crt"),
      clientKey: credential("client.key"),
    });

    const cluster = new BareMetalCluster(this, "mercury", {
      clusterName: "mercury",
      kubernetesVersion: "v1.36.5",
      join: "identity",
      k8sDomainName: API_NAME,
      sshAuthorizedKeys: SSH_AUTHORIZED_KEYS,
      matchbox: { httpEndpoint: `http://${MATCHBOX_HOST}:8080`, osVersion: OS_VERSION, installDisk: INSTALL_DISK },
      controllers: CONTROLLERS,
      workers: WORKERS,
    });

    new TerraformOutput(this, "kubeconfig", { value: cluster.kubeconfigAdmin, sensitive: true });
  }
}
