import type { Services } from "../../files/units";
import type { BaseConfig } from "../../ignition/input";
import type { UserDataLimit } from "../../ignition/size-limit";

/** A cloud that signs tokens for its machines. All but `url` are CEL over a token's `claims`. */
export interface NodeIssuer {
  readonly url: string;
  /** Whether the token is of a machine, in the cluster's own account. */
  readonly isMachine: string;
  /** The name of that machine's Node. */
  readonly nodeName: string;
}

/** What lib/ needs to know of the platform that a cluster runs on. */
export interface Platform {
  /** For messages, such as "bare metal". */
  readonly name: string;
  /** The name or address at which nodes and users reach port 6443. */
  readonly apiHost: string;
  readonly controllerCount: number;
  /** In their order, if they are not `controller-0` and so on. */
  readonly controllerNames?: readonly string[];
  /** Whether a controller's new machine is made before the old one is destroyed. */
  readonly surge?: boolean;
  /** An address at which one of the controllers serves the API. */
  readonly apiAddress?: string;
  /** Whether we set up none of the machines, as for a Bootstrap that stands alone. */
  readonly noMachines?: boolean;
  /** The ranges of the machines, where they are known, each with the prop that set it. */
  readonly hostCidrs: readonly { readonly prop: string; readonly cidr: string }[];
  /** Why pods and Services cannot have IPv6 addresses here, if they cannot. */
  readonly noIpv6?: string;
  /** The MTU between machines, before any encapsulation. */
  readonly mtu: number;
  /** Whether the network between machines carries IP-in-IP. */
  readonly ipip: boolean;
  /** How long the balancer may go on sending new connections to an API server that says it is not ready. */
  readonly balancerDelaySeconds: number;
  /** How long a new machine may take to answer on SSH. */
  readonly connectSeconds: number;
  /** Whether it has a tunnel for `ssh.tunnel: "cloud"`. Its machines then each give theirs. */
  readonly hasTunnel?: boolean;
  /** Whether a cloud controller manager initialises Nodes. */
  readonly externalCloudProvider: boolean;
  /** Where machines read their user data. Pods without the host's network are kept from TCP port 80 there. */
  readonly metadataAddresses: readonly string[];
  /** Names and addresses that are never reached through a proxy, besides the above. */
  readonly noProxy: readonly string[];
  /** Values for props that the user leaves out. */
  readonly props?: { readonly serviceAccountIssuer?: string };
  /** Whether service-account tokens must be signed with RSA, as the cloud that is to trust them takes no other. */
  readonly rsaTokens?: boolean;
  /** With `join: "identity"`, who vouches for the workers of its pools. */
  readonly nodeIssuer?: NodeIssuer;
  /** Whether Cluster Autoscaler can resize its pools. */
  readonly autoscales?: boolean;
  /** Values of that chart, which let it find the pools. Only add-ons see them, as they need the platform's resources. */
  readonly autoscalerValues?: Readonly<Record<string, unknown>>;
  /** Where clients reach ports 80 and 443 of the workers, if the platform has a load balancer for that. As above. */
  readonly ingressAddress?: { readonly hostname: string } | { readonly ip: string };
  /** Props of the platform that a live cluster cannot change, with their values. */
  readonly fixed: Readonly<Record<string, string>>;
}

/** What we take for granted about machines and a network that are the user's own. */
export const OWN_MACHINES: Omit<Platform, "apiHost" | "controllerCount"> = {
  name: "bare metal",
  hostCidrs: [],
  mtu: 1500,
  ipip: true,
  balancerDelaySeconds: 5,
  connectSeconds: 3600,
  externalCloudProvider: false,
  metadataAddresses: [],
  noProxy: [],
  fixed: {},
};

/** What a platform adds to all of its nodes. */
export interface NodePlatform {
  /**
   * Text of a bash script that runs before each start of the kubelet, once the network is up. It prints any of the lines
   * `NODE_NAME=…`, `NODE_IP=…` (two with a comma for dual-stack) and `PROVIDER_ID=…`, or fails to be tried again.
   * Without a name, a node takes its hostname; without an address, that of its default route.
   */
  readonly identityScript?: string;
  /** Whether that script always prints `NODE_IP`, so that nodes need no script of ours to find their addresses. */
  readonly identityHasAddresses?: boolean;
  /**
   * With `join: "identity"`, the text of a bash script that prints the cloud's token for a pool's worker, for the audience
   * in `$audience`. The token's `sub` must tell the worker's pool.
   */
  readonly tokenScript?: string;
  /** Files and units of the platform's own. */
  readonly ignition?: {
    readonly storage?: Pick<NonNullable<BaseConfig["storage"]>, "files">;
    readonly systemd?: BaseConfig["systemd"];
  };
  /** Scripts and units in the controllers' bundle, which unlike `ignition` reach live machines. */
  readonly controllerServices?: Services;
  /** Lines for /etc/hosts on machines that take a bundle. */
  readonly hosts?: readonly string[];
  /** The managed identity that backs up to Azure Blob Storage. A machine may have others, such as a policy adds. */
  readonly azureClientId?: string;
  readonly limit?: UserDataLimit;
}
