// The real Terraform takes a cluster through rotations and rebuilds, in order and out of it.
import { TerraformOutput, TerraformVariable } from "cdktf";
import { discoveryDocuments } from "../../../lib/cluster/discovery";
import type { BareMetalCluster } from "../../../platforms/bare-metal";
import { controllers, DryCluster, type Options, type Props } from "../../support/dry-cluster";
import { certificate } from "../../unit/settings/support";

const cluster = new DryCluster();
const WORKER = { name: "w0", domain: "w0.example.com" };
const BASE = { controllers: controllers(0, 0, 1), workers: [WORKER] };
const at = (keyGeneration: number, trustPrevious = false, more: Props = {}): Props => ({
  ...BASE,
  certificates: { keyGeneration, trustPrevious },
  ...more,
});
const OUT_OF_ORDER = expect.arrayContaining([expect.stringContaining("A rotation takes two deploys")]);
const resources = () => JSON.parse(cluster.state).resources;
const attributesOf = (type: string) =>
  resources()
    .filter((each) => each.type === type)
    .map(({ instances }) => instances[0].attributes);
const hostKey = (name: string) =>
  attributesOf("terraform_data")
    .map(({ input }) => input?.value)
    .find((record) => record?.hostKey && record.name === name).hostKey;
let released: string;
let updated: string;

beforeAll(() => {
  cluster.deploy(BASE, { release: "0.1.0" });
  released = cluster.state;
  cluster.deploy(BASE);
  updated = cluster.state;
});
beforeEach(() => cluster.reset(updated));
afterAll(() => cluster.workspace.remove());

test("a rise without trustPrevious, or by two, is refused, also on the state of a release", () => {
  expect(cluster.refusals(at(1))).toEqual(OUT_OF_ORDER);
  expect(cluster.refusals(at(2, true))).toEqual(OUT_OF_ORDER);
  cluster.reset(released);
  expect(cluster.refusals(at(1))).toEqual(OUT_OF_ORDER);
  expect(cluster.refusals(at(1, true))).toEqual([]);
});

test("a first deploy can be taken back until it comes to the last controller, and never skipped", () => {
  cluster.deploy(at(1, true), { failing: /c1_converge/ });
  expect(cluster.refusals(at(1))).toEqual(OUT_OF_ORDER);
  expect(cluster.refusals(BASE)).toEqual([]);
  cluster.deploy(at(1, true), { failing: /c2_converge/ });
  expect(cluster.refusals(BASE)).toEqual(OUT_OF_ORDER);
  expect(cluster.refusals(at(1))).toEqual(OUT_OF_ORDER);
  expect(cluster.refusals(at(1, true, { unreachableControllers: ["c2"] }))).toEqual([
    expect.stringContaining("every controller must take part"),
  ]);
});

test("two rotations replace no machine, publish both token keys in each overlap, and leave no first key in use", () => {
  const withJwks: Options = {
    after(stack, made: BareMetalCluster) {
      new TerraformOutput(stack, "jwks", { value: discoveryDocuments(stack, "documents", made.bootstrap).jwks });
    },
  };
  const published = () => JSON.parse(cluster.workspace.outputs().jwks).keys.map(({ kid }) => kid);
  const leaked = attributesOf("tls_private_key").map(({ private_key_pem }) => private_key_pem);
  const { changes, warnings } = cluster.plan(at(1, true));
  expect(changes.filter((address) => /\.server-|host-key/.test(address))).toEqual([]);
  expect(warnings.join()).not.toContain("was built with");
  cluster.deploy(at(1, true), withJwks);
  const both = published();
  expect(new Set(both).size).toBe(2);
  expect(cluster.refusals(at(2, true))).toEqual(OUT_OF_ORDER);

  // A controller refuses in its first step, and the overlap goes on with the keys that it had.
  cluster.deploy(at(1), { failing: /c1_stage/ });
  expect(cluster.plan(at(1, true))).toMatchObject({
    errors: [],
    changes: expect.not.arrayContaining([expect.stringMatching(/^tls_/)]),
  });
  cluster.deploy(at(1), withJwks);
  expect(published()).toEqual([both[0]]);
  expect(cluster.refusals(at(1, true))).toEqual(OUT_OF_ORDER);

  cluster.deploy(at(2, true));
  const inUse = [...attributesOf("tls_cert_request"), ...attributesOf("tls_self_signed_cert")].map(
    ({ private_key_pem }) => private_key_pem,
  );
  expect(inUse.filter((key) => leaked.includes(key))).toEqual([]);
  expect(cluster.plan(at(2, true))).toEqual({ errors: [], warnings: [], changes: [] });
});

test("a rebuilt machine gets a new host key, and one of a release keeps its own until then", () => {
  const [first, third] = [hostKey("w0"), hostKey("c2")];
  expect(released).toContain(third.trim());
  const rebuilt = (generation: number) => ({ ...BASE, workers: [{ ...WORKER, generation }] });
  cluster.deploy({ ...rebuilt(1), controllers: controllers(0, 0, 2) });
  const second = hostKey("w0");
  expect([second, hostKey("c2")].filter((key) => released.includes(key.trim()))).toEqual([]);
  // The old machine may still run, if the rebuild is taken back.
  cluster.deploy({ ...rebuilt(2), controllers: controllers(0, 0, 2) }, { failing: /w0_stage/ });
  expect([first, second]).not.toContain(hostKey("w0"));
  cluster.deploy({ ...rebuilt(1), controllers: controllers(0, 0, 2) });
  expect(hostKey("w0")).toBe(second);
});

test("a CA of the user's needs a new key, and the one that the cluster has as previous", () => {
  const cas = Object.fromEntries(["old", "new", "other"].map((name) => [name, certificate(name)]));
  const own = (now: string, previous?: string): Options => ({
    more(stack) {
      const ca = (name: string, id: string) => ({
        certificate: cas[name].pem,
        privateKey: new TerraformVariable(stack, id, { default: cas[name].key, sensitive: true }).stringValue,
      });
      const clusterCa = { ...ca(now, "now"), previous: previous ? ca(previous, "previous") : undefined };
      return { certificates: { clusterCa, ...(previous && { keyGeneration: 1, trustPrevious: true }) } };
    },
  });
  cluster.reset();
  cluster.deploy({}, own("old"));
  expect(cluster.refusals({}, own("new"))).toEqual([expect.stringContaining("raise certificates.keyGeneration")]);
  expect(cluster.refusals({}, own("new", "other"))).toEqual([
    expect.stringContaining("cannot change on a live cluster"),
  ]);
  expect(cluster.refusals({}, own("old", "old"))).toEqual([expect.stringContaining("has the key of its `previous`")]);
  expect(cluster.refusals({}, own("new", "old"))).toEqual([]);
});
