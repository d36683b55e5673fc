import { DigitaloceanProvider } from "@cdktf/provider-digitalocean/lib/provider";
import { TerraformOutput, TerraformStack } from "cdktf";
import { DigitalOceanCluster } from "cdktf-squall/digital-ocean";
import type { Construct } from "constructs";

const REGION = "nyc3";
/** A domain that DigitalOcean serves. */
const DNS_ZONE = "do.example.com";
/** The id of your custom image of Fedora CoreOS in that region. */
const OS_IMAGE = "123456789";
/** Where you run `cdktf deploy` from. Terraform connects to every droplet by SSH. */
const SSH_ALLOWED_CIDRS = ["203.0.113.0/24"];
/** Your public keys, if you want to log in as `core` yourself. */
const SSH_AUTHORIZED_KEYS: string[] = [];

export class DigitalOceanStack extends TerraformStack {
  constructor(scope: Construct, id: string) {
    super(scope, id);
    new DigitaloceanProvider(this, "digitalocean");

    const cluster = new DigitalOceanCluster(this, "tempest", {
      clusterName: "tempest",
      kubernetesVersion: "v1.36.5",
      join: "identity",
      region: REGION,
      dnsZone: DNS_ZONE,
      osImage: OS_IMAGE,
      sshAllowedCidrs: SSH_ALLOWED_CIDRS,
      sshAuthorizedKeys: SSH_AUTHORIZED_KEYS,
      controllers: { count: 3, replacement: "surge" },
      workers: { count: 2 },
    });

    new TerraformOutput(this, "kubeconfig", { value: cluster.kubeconfigAdmin, sensitive: true });
    new TerraformOutput(this, "ingress", { value: cluster.loadBalancer.ingressIpv4 });
  }
}
