import { TerraformStack, TerraformVariable, Testing } from "cdktf";
import { listArtifacts } from "../../../lib";
import { manifestSource } from "../../../lib/addons/sources";
import { networkAddons } from "../../../lib/features/networking/addons";
import { KUBERNETES_MINORS } from "../../../lib/kubernetes/versions";
import { BareMetalCluster } from "../../../platforms/bare-metal";
import { chartOf, objectsOf, type Props, settingsOf, warningsOf } from "./support";

const SUM = "a".repeat(64);
const CHART_1_20_0 = "c5f013912360d1a334f44ef25f36da59ba3414cdb48f466ee12d0c4fdff27883";
const cilium = (version: string): Props => ({ cilium: { version } });
const calico = (version: string): Props => ({ networking: "calico", calico: { version } });
const flannel = (version: string): Props => ({ networking: "flannel", flannel: { version } });

/** What nodes ask for, by the name that overrides it. */
function sourcesOf(props: Props) {
  const { bootstrap } = new BareMetalCluster(new TerraformStack(Testing.app(), "stack"), "cluster", {
    clusterName: "test",
    kubernetesVersion: "v1.36.2",
    k8sDomainName: "api.example.com",
    controllers: [{ name: "c1", domain: "c1.example.com" }],
    ...props,
  });
  return Object.fromEntries(listArtifacts(bootstrap).map(({ name, source }) => [name, source]));
}

function crdsOf(props: Props) {
  const settings = settingsOf(props);
  return manifestSource((networkAddons(settings)[0] as any).props, settings.downloads); // eslint-disable-line @typescript-eslint/no-explicit-any
}

test.each(KUBERNETES_MINORS)("the Cilium of Kubernetes %s starts on Linux 7.2", (minor) => {
  const kubernetesVersion = `v${minor}.1`;
  const { version } = chartOf("cilium", { kubernetesVersion });
  expect(warningsOf({ kubernetesVersion, ...cilium(version) }).join()).not.toContain("crashes");
});

test("Cilium's chart, images and mirrors follow its version", () => {
  const props = {
    cilium: { version: "1.20.9", hubble: true },
    images: { "quay.io/cilium/cilium": "example.com/cilium" },
    downloads: { cilium: { url: "https://example.com/cilium-{version}.tgz" } },
  };
  const sources = sourcesOf(props);
  expect(sources).toMatchObject({
    cilium: "https://example.com/cilium-1.20.9.tgz",
    "quay.io/cilium/cilium": "example.com/cilium:v1.20.9",
    "quay.io/cilium/operator-generic": "quay.io/cilium/operator-generic:v1.20.9",
    "quay.io/cilium/hubble-relay": "quay.io/cilium/hubble-relay:v1.20.9",
    "quay.io/cilium/cilium-envoy": "quay.io/cilium/cilium-envoy",
  });
  expect(Object.values(sources).join()).not.toContain("sha256");
  expect(warningsOf(props)).toEqual([expect.stringContaining("listArtifacts has no tag of cilium-envoy, certgen")]);
});

test("Calico's chart, CRDs, images and mirrors follow its version", () => {
  const url = "https://example.com/calico/{version}/crds.yaml";
  const props = { ...calico("3.32.4"), downloads: { "calico-crds": { url, sha256: SUM } } };
  expect(chartOf("calico", props).version).toBe("v3.32.4");
  expect(sourcesOf(props)).toMatchObject({
    "calico-crds": "https://example.com/calico/v3.32.4/crds.yaml",
    "quay.io/calico/node": "quay.io/calico/node:v3.32.4",
    "quay.io/tigera/operator": "quay.io/tigera/operator",
  });
  expect(crdsOf(props)?.sha256).toBe(SUM);
  expect(warningsOf(props)).toEqual([]);
});

test("Calico's CRDs are checked against their own release's sum, never against another's", () => {
  expect(crdsOf(calico("3.32.4"))).toEqual({ url: expect.stringContaining("/v3.32.4/"), sha256: undefined });
  expect(crdsOf(calico("3.31.7"))).toEqual(crdsOf({ networking: "calico", kubernetesVersion: "v1.33.4" }));
});

test("flannel's images follow its version, but for the CNI plugin, which has its own", () => {
  const { initContainers, containers } = objectsOf("flannel", flannel("0.28.12")).DaemonSet.spec.template.spec;
  expect([...initContainers, ...containers].map(({ image }) => image.endsWith(":v0.28.12"))).toEqual([false, true]);
  expect(sourcesOf(flannel("0.28.12"))["ghcr.io/flannel-io/flannel"]).toBe("ghcr.io/flannel-io/flannel:v0.28.12");
});

test.each([
  ["cilium", cilium],
  ["calico", calico],
  ["flannel", flannel],
] as const)("the pin of %s, however it is spelt, changes nothing", (networking, choose) => {
  const { versions } = settingsOf({ networking });
  const pin = (networking === "flannel" ? versions.flannel : versions[networking].version).replace("v", "");
  for (const typed of [pin, `v${pin}`, ` V${pin}\r\n`]) {
    expect(settingsOf(choose(typed)).versions).toEqual(versions);
    expect(warningsOf(choose(typed))).toEqual([]);
  }
});

test.each([
  [{ url: "https://helm.cilium.io/cilium-1.20.3.tgz", sha256: SUM }, "1.20.3"],
  [{ url: "https://example.com/cilium-{version}.tgz", sha256: CHART_1_20_0 }, "1.20.0"],
])("a download that can only be one release of Cilium chooses it (%#)", (download, version) => {
  const downloads = { cilium: download };
  expect(chartOf("cilium", { downloads }).version).toBe(version);
  expect(() => settingsOf({ downloads, ...cilium("1.20.9") })).toThrow(`downloads["cilium"] is for ${version}`);
});

test.each<[Props, RegExp[]]>([
  [cilium("1.20.2"), []],
  [cilium("1.20.1"), [/^cilium.version gives Cilium 1.20.1, which crashes .* use 1.20.2 or later/]],
  [{ ...cilium("1.20.1"), os: "flatcar" }, []],
  [{ downloads: { cilium: { sha256: CHART_1_20_0 } } }, [/^downloads\["cilium"\] gives Cilium 1.20.0, which crashes/]],
  [cilium("1.19.6"), [/are for 1.20/, /crashes/]],
  [cilium("1.21.0-rc.1"), [/are for 1.20/]],
  [calico("3.32.4"), [/without a checksum/]],
  [calico("3.33.1"), [/are for 3.32/, /without a checksum/]],
  [calico("3.31.7"), [/only up to 1.35/]],
  [flannel("0.29.0"), [/are for 0.28/]],
])("%j warns of %p", (props, patterns) => {
  expect(warningsOf(props)).toEqual(patterns.map((pattern) => expect.stringMatching(pattern)));
});

const token = new TerraformVariable(new TerraformStack(Testing.app(), "stack"), "version", {}).stringValue;

test.each<[Props, string]>([
  [cilium("1.20"), 'cilium.version is "1.20"; give a release with its patch number'],
  [calico("latest"), 'calico.version is "latest"; give a release'],
  [cilium(token), "is a Terraform token"],
  [flannel("0.28.8"), "use v0.28.9 or later"],
  [
    {
      ...calico("3.32.4"),
      downloads: { "tigera-operator": { url: "https://example.com/tigera-operator-v3.32.1.tgz" } },
    },
    'downloads["tigera-operator"] is for 3.32.1',
  ],
])("a version that cannot work is refused (%#)", (props, message) => {
  expect(() => settingsOf(props)).toThrow(message);
});
