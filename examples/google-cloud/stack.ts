import { GoogleProvider } from "@cdktf/provider-google/lib/provider";
import { TerraformOutput, TerraformStack } from "cdktf";
import { GoogleCloudCluster } from "cdktf-squall/google-cloud";
import type { Construct } from "constructs";

const PROJECT = "my-project";
const REGION = "us-central1";
/** A public zone in Cloud DNS, and the name of its managed zone. */
const DNS_ZONE = "gcp.example.com";
const DNS_MANAGED_ZONE = "gcp-example-com";
/** Where you run `cdktf deploy` from. Terraform connects to the controllers by SSH. */
const SSH_ALLOWED_CIDRS = ["203.0.113.0/24"];
/** Your public keys, if you want to log in as `core` yourself. */
const SSH_AUTHORIZED_KEYS: string[] = [];

export class GoogleCloudStack extends TerraformStack {
  constructor(scope: Construct, id: string) {
    super(scope, id);
    new GoogleProvider(this, "google", { project: PROJECT });

    const cluster = new GoogleCloudCluster(this, "tempest", {
      clusterName: "tempest",
      kubernetesVersion: "v1.36.5",
      join: "identity",
      region: REGION,
      dnsZone: DNS_ZONE,
      dnsManagedZone: DNS_MANAGED_ZONE,
      sshAllowedCidrs: SSH_ALLOWED_CIDRS,
      sshAuthorizedKeys: SSH_AUTHORIZED_KEYS,
      controllers: { count: 3, replacement: "surge", instanceType: "e2-standard-2" },
      workers: { count: 2, instanceType: "e2-standard-2" },
    });

    new TerraformOutput(this, "kubeconfig", { value: cluster.kubeconfigAdmin, sensitive: true });
    new TerraformOutput(this, "ingress", { value: cluster.loadBalancer.ingressIpv4 });
  }
}
