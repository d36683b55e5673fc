// What synth makes of the props for rotation, recovery and joining.
import { generateKeyPairSync } from "node:crypto";
import { Annotations, TerraformOutput, TerraformStack, Testing } from "cdktf";
import { recoveryKey } from "../../lib/features/etcd/recovery";
import { BareMetalCluster } from "../../platforms/bare-metal";
import { loadCloud } from "../support/clouds";
import { addCluster, dependencies, synthesize } from "../support/clouds/stack";
import { asWindowsSaves, certificate, expectOne, read, resolve, token } from "./settings/support";

const own = { certificate: certificate("ca").pem, privateKey: token };
const restoring = (encryptionKeys: unknown) => ({ etcd: { restore: { snapshot: "a.db", id: "a", encryptionKeys } } });

test.each<[object, string]>([
  [{ certificates: { trustPrevious: true } }, "certificates.trustPrevious is set, but certificates.keyGeneration is 0"],
  [{ certificates: { keyGeneration: 101 } }, "from 0 to 100"],
  [{ certificates: { keyGeneration: 1, trustPrevious: true, etcdCa: own } }, "certificates.etcdCa.previous is missing"],
  [{ certificates: { clusterCa: { ...own, previous: own } } }, "certificates.clusterCa.previous is set, but"],
  [restoring(["c2VjcmV0"]), "would be written to cdk.tf.json"],
  [restoring([]), "etcd.restore.encryptionKeys is empty"],
  [
    { verifyKubelets: true, kubelet: { config: { serverTLSBootstrap: false } } },
    "leave out either this or verifyKubelets",
  ],
  [
    { verifyKubelets: true, kubelet: { extraArgs: { "tls-cert-file": "/etc/own.crt" } } },
    "leave out either this or verifyKubelets",
  ],
  [{ workerConcurrency: 0 }, "workerConcurrency is 0"],
])("%j is refused", (props, part) => expectOne(resolve(props), part));

describe("a recovery key", () => {
  const pem = { type: "spki", format: "pem" } as const;
  const [ec, rsa] = [
    generateKeyPairSync("ec", { namedCurve: "P-384" }),
    generateKeyPairSync("rsa", { modulusLength: 2048 }),
  ];

  test("is the same however it was saved", () => {
    const [one, other] = [ec, rsa].map(({ publicKey }) => publicKey.export(pem) as string);
    expect(read(recoveryKey, asWindowsSaves(one)).value).toBe(one);
    expect(read(recoveryKey, rsa.publicKey.export({ ...pem, type: "pkcs1" })).value).toBe(other);
  });

  test.each([
    [ec.privateKey.export({ ...pem, type: "pkcs8" }), "holds a private key"],
    [generateKeyPairSync("ed25519").publicKey.export(pem), "of the kind ed25519"],
    [generateKeyPairSync("rsa", { modulusLength: 1024 }).publicKey.export(pem), "of the kind rsa 1024"],
    ["recovery.pub", "is no whole public key"],
  ])("is refused if it is wrong: %#", (key, part) => expectOne(read(recoveryKey, key), part));
});

describe('join: "identity"', () => {
  const onCloud = (name: Parameters<typeof loadCloud>[0], props: object = {}) => {
    const cloud = loadCloud(name);
    return synthesize(cloud, (stack) => addCluster(cloud, stack, "tempest", { join: "identity", ...props })).json;
  };

  test.each([
    ["aws", { identityIssuer: "https://abc.tokens.sts.global.api.aws" }],
    ["google-cloud", {}],
    ["digital-ocean", {}],
  ] as const)("makes no bootstrap token on %s", (name, props) => {
    expect(onCloud(name, props).resource.random_password).toBeUndefined();
  });

  test("is refused on Azure, and on AWS without the account's issuer", () => {
    expect(() => onCloud("azure")).toThrow("pools need the bootstrap token");
    expect(() => onCloud("aws")).toThrow("aws iam enable-outbound-web-identity-federation");
  });

  test.each<[string, (cluster: BareMetalCluster) => string]>([
    ["addWorkerPool()", (cluster) => cluster.addWorkerPool("batch").userData],
    ["kubeconfigKubelet", ({ bootstrap }) => bootstrap.kubeconfigKubelet],
    ["joinConfiguration", ({ bootstrap }) => bootstrap.joinConfiguration.token],
  ])("keeps the token for %s, and says so", (name, use) => {
    const warn = jest.spyOn(Annotations.prototype, "addWarning");
    const stack = new TerraformStack(Testing.app(), "test");
    const cluster = new BareMetalCluster(stack, "metal", {
      ...{ clusterName: "metal", kubernetesVersion: "v1.34.3", k8sDomainName: "api.example.com", join: "identity" },
      controllers: [{ name: "c0", domain: "c0.example.com" }],
    });
    const installsToken = () => {
      const { locals } = JSON.parse(Testing.synth(stack));
      return Object.keys(locals).some((id) => id.includes("core-files") && locals[id].includes("token-secret"));
    };
    expect(installsToken()).toBe(false);
    new TerraformOutput(stack, "used", { value: use(cluster), sensitive: true });
    expect(installsToken()).toBe(true);
    expect(warn).toHaveBeenCalledWith(expect.stringContaining(`keeps a bootstrap token for ${name}`));
  });
});

test.each([
  ["aws", /^aws_s3_object\..*jwks/],
  ["azure", /^azurerm_storage_blob\..*jwks/],
  ["google-cloud", /^google_iam_workload_identity_pool_provider\./],
] as const)("on %s, nothing signs tokens with a new key before that is published", (name, publisher) => {
  const cloud = loadCloud(name);
  const certificates = { keyGeneration: 1, trustPrevious: true };
  const stack = synthesize(cloud, (scope) =>
    addCluster(cloud, scope, "tempest", { workloadIdentity: true, certificates }),
  );
  const step = Object.keys(stack.json.resource.terraform_data).find((id) => id.includes("_converge_"));
  expect([...dependencies(stack, `terraform_data.${step}`)]).toContainEqual(expect.stringMatching(publisher));
});
