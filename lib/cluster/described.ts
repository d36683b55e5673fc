// A pool in another stack knows its cluster by the cluster's props, and by a description of what only Terraform knows.
import { TerraformLocal, Token } from "cdktf";
import { Construct } from "constructs";
import type { ContainerdOptions } from "../features/containerd/props";
import { MAX_SKEW, minorNumber } from "../kubernetes/versions";
import type { PoolUserData } from "../node/pool-user-data";
import type { Settings } from "../rollout/settings";
import { DataResource } from "../terraform/data";
import { expression } from "../terraform/expression";
import { jsonExpression, literal, named, secret } from "../terraform/text";
import { requireTerraform } from "../terraform/version";
import { Problems } from "../validation/problems";
import { readProps } from "../validation/rules";
import type { PlatformDefinition } from "./definition";
import { refuseCreateBeforeDestroy } from "./dependents";
import { PoolHome, type PoolSite } from "./pool-home";
import { type ClusterProps, resolveSettings } from "./settings";

const FORMAT = 1;

/** What must be the same on both sides, or workers would not join, or join and not work. */
function identity(settings: Settings): Record<string, string> {
  const { clusterName, apiEndpoint, clusterDomain, networking, platform } = settings;
  const { keyGeneration } = settings.certificates;
  return {
    platform: platform.name,
    clusterName,
    os: settings.os,
    "the API's URL": apiEndpoint,
    podCidr: settings.podCidrs.join(),
    serviceCidr: settings.serviceCidrs.join(),
    clusterDomain,
    networking,
    cloudProvider: platform.externalCloudProvider ? "external" : "none",
    ...(keyGeneration > 0 && { "certificates.keyGeneration": String(keyGeneration) }),
  };
}

/** The JSON for a pool's stack. `cloud` is what the platform's pools need of its resources. */
export function describeCluster({ cluster, blueprint, readyForWorkers }: PoolHome, cloud: object): string {
  const { settings, caCertificate } = blueprint;
  const token = blueprint.token("describe()");
  const minor = minorNumber(settings.kubernetesVersion);
  const description = { format: FORMAT, identity: identity(settings), minor, caCertificate, token, cloud };
  let local = cluster.node.tryFindChild("description") as TerraformLocal | undefined;
  if (!local) {
    local = new TerraformLocal(cluster, "description", jsonExpression(description));
    refuseCreateBeforeDestroy(cluster, `local.${local.friendlyUniqueId}`);
  }
  // So that it tells of a new minor or token only once the controllers have it.
  const after = readyForWorkers.map((step) => step.fqn);
  return expression(
    [local.asString, ...after],
    (text, ...steps) => `sensitive([${[text, ...steps.map((step) => `${step}.id`)].join(", ")}][0])`,
  );
}

class DescribedHome extends PoolHome {
  readonly readyForWorkers: DataResource[];

  constructor(
    cluster: Construct,
    settings: Settings,
    private readonly field: (path: string) => string,
  ) {
    super(cluster, {
      scope: cluster,
      settings,
      caCertificate: field("caCertificate"),
      token: () => secret(field("token")),
    });
    const precondition = Object.entries(identity(settings)).map(([prop, value]) => ({
      condition: expression(
        [field("identity"), prop, value],
        (theirs, key, ours) => `lookup(${theirs}, ${key}, "") == ${ours}`,
      ),
      errorMessage: literal(
        `${cluster.node.path}: ${prop} is "${value}" here, but the description has another; give the props of the cluster that it describes.`,
      ),
    }));
    const format = {
      condition: expression([field("format")], (version) => `${version} == ${FORMAT}`),
      errorMessage: literal(
        `${cluster.node.path}: the description is from a newer release of Squall; update it here too.`,
      ),
    };
    this.readyForWorkers = [
      new DataResource(cluster, "matches", { lifecycle: { precondition: [format, ...precondition] } }),
    ];
  }

  override admit(pool: Construct, settings: Settings): PoolUserData {
    const minor = minorNumber(settings.kubernetesVersion);
    const precondition = {
      condition: expression(
        [this.field("minor")],
        (theirs) => `${theirs} >= ${minor} && ${theirs} <= ${minor + MAX_SKEW}`,
      ),
      errorMessage: literal(
        `${pool.node.path} cannot run ${settings.kubernetesVersion}: its cluster runs 1.${this.field("minor")}. ` +
          `Give kubernetesVersion a release of that minor, or of one of the ${MAX_SKEW} before it.`,
      ),
    };
    new DataResource(pool, "skew", { lifecycle: { precondition: [precondition] } });
    return super.admit(pool, settings);
  }

  addRuntimes(_: string, options: ContainerdOptions | undefined, prop: string, problems: Problems): void {
    if (Object.keys(options?.runtimes ?? {}).length === 0) return;
    problems.warn(
      `${prop}.runtimes`,
      "get no RuntimeClass, as the cluster is another stack's; have an add-on there make them",
    );
  }

  letJoin(): void {
    // Only the cluster's stack could grant that, so these pools join with the token.
  }

  expect(): void {
    // No step runs in this stack.
  }
}

/** A cluster of another stack, which pools of this one can join. A cloud's cluster class makes it, in `fromDescription`. */
export class DescribedCluster extends Construct {
  /** @internal */
  readonly site: PoolSite;

  /** @internal */
  constructor(scope: Construct, id: string, siteOf: (self: DescribedCluster) => PoolSite) {
    super(scope, id);
    this.site = siteOf(this);
    requireTerraform(this);
  }
}

/**
 * Reads a description. `siteOf` adds the cloud's own to the site. It is given a function that makes a token for a path
 * in the description's `cloud`, such as `subnetIds`.
 */
export function readDescription<Props extends ClusterProps>(
  scope: Construct,
  id: string,
  definition: PlatformDefinition<Props>,
  given: { readonly props: Props; readonly description: string },
  siteOf: (site: PoolSite<Props>, cloud: (path: string) => string) => PoolSite,
): DescribedCluster {
  return new DescribedCluster(scope, id, (self) => {
    // Warnings about the cluster's props are for its own stack.
    const problems = new Problems(self.node.path);
    const { description } = given;
    if (typeof description !== "string" || !Token.isUnresolved(description)) {
      problems.add(
        "description",
        "is not a string token, and holds the join token; read it from a secret store or a sensitive variable",
      );
    }
    const props: Props = { ...readProps(given.props, definition.rules, problems, definition.renamed), join: "token" };
    const settings = resolveSettings(props, definition.describe(props, problems, self), problems);
    problems.throwIfAny();
    // Only the token is a secret, and messages show the rest.
    const parsed = named(
      self,
      "parsed",
      expression([description], (json) => `jsondecode(nonsensitive(sensitive(${json})))`),
    );
    const field = (path: string): string => expression([parsed], (all) => `${all}.${path}`);
    const site = { core: { definition, props, settings }, deployment: new DescribedHome(self, settings, field) };
    return siteOf(site, (path) => field(`cloud.${path}`));
  });
}
