// Two rotations on each cloud, with its provider mocked.
import { CLOUDS, loadCloud } from "../../support/clouds";
import { type PlannedChange, runMocked } from "../../support/clouds/mocked";
import { addCluster, synthesize } from "../../support/clouds/stack";
import { Workspace } from "../../support/terraform";
import { LAZY_COLLECTOR } from "../../support/tools";

const JWKS = {
  aws: "aws_s3_object",
  azure: "azurerm_storage_blob",
  "google-cloud": "google_iam_workload_identity_pool_provider",
};
const OWN = {
  aws: { workloadIdentity: true, join: "identity", identityIssuer: "https://abc.tokens.sts.global.api.aws" },
  azure: { workloadIdentity: true },
  "google-cloud": { workloadIdentity: true, join: "identity" },
  "digital-ocean": { join: "identity" },
};

const ACCOUNT =
  "/subscriptions/11111111-2222-3333-4444-555555555555/resourceGroups/a/providers/Microsoft.Storage/storageAccounts/b";
const MORE_MOCKS = {
  azure: { azurerm_storage_account: { id: ACCOUNT, primary_web_endpoint: "https://b.example.com/" } },
};

const ofCloud = (changes: readonly PlannedChange[]) =>
  changes.filter(({ type }) => !/^(terraform_data$|tls_|random_|external$)/.test(type));

test.each(CLOUDS)("on %s, a rotation leaves the controllers' machines alone, and rolls the pool once", (name) => {
  const cloud = loadCloud(name);
  const mocked = { ...cloud, mocks: { ...cloud.mocks, resources: { ...cloud.mocks.resources, ...MORE_MOCKS[name] } } };
  const at = (keyGeneration: number, trustPrevious = false) =>
    synthesize(cloud, (scope) => {
      const sizes = { controllers: { count: 1, generations: [1], replacement: "surge" }, workers: { count: 1 } };
      const certificates = { keyGeneration, trustPrevious };
      addCluster(cloud, scope, "tempest", {
        ...OWN[name],
        ...sizes,
        networking: "flannel",
        verifyKubelets: true,
        certificates,
      });
    }).json;
  const workspace = new Workspace({ env: LAZY_COLLECTOR });
  try {
    const { plans, warnings } = runMocked(workspace, mocked, at(0), {
      begin: { json: at(1, true) },
      begun: { json: at(1, true), apply: true },
      end: { json: at(1) },
      ended: { json: at(1), apply: true },
      again: { json: at(2, true), apply: true },
    });
    const first = ofCloud(plans.begin).map(({ address }) => address);
    expect(first.filter((address) => address.includes("_controllers_"))).toEqual([]);
    expect(first.filter((address) => address.includes("_workers_"))).not.toEqual([]);
    expect(ofCloud(plans.end).filter(({ type }) => type !== JWKS[name])).toEqual([]);
    // No mock replaces a droplet for its user data, so only the controller counts.
    expect(Object.values<string[]>(warnings).flat().join("\n")).not.toMatch(/controller-0.* was built with/);
  } finally {
    workspace.remove();
  }
});
