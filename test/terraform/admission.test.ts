import { TerraformOutput, TerraformStack, TerraformVariable, Testing } from "cdktf";
import { Bootstrap } from "../../lib";
import type { ArgValue } from "../../lib/features/components/props";
import { accessManifest } from "../../lib/features/control-plane/access";
import { controlPlane } from "../../lib/features/control-plane/pods";
import { literal } from "../../lib/terraform/text";
import { ApiServer } from "../support/api-server";
import { evaluate } from "../support/terraform";

type Args = Record<string, ArgValue>;

function bootstrapOf(stack: TerraformStack, extraArgs: Args) {
  const props = { clusterName: "test", kubernetesVersion: "v1.34.3", k8sDomainName: "api.example.com" };
  return new Bootstrap(stack, "bootstrap", { ...props, apiServer: { extraArgs } });
}

function manifestOf({ settings, secrets }: Bootstrap) {
  const files = Object.values(controlPlane(settings, secrets, "https://127.0.0.1:6443")).flat();
  return String(files.find(({ path }) => path.endsWith("kube-apiserver/pod.json"))!.content);
}

const admissionOf = (manifest: string): string[] =>
  JSON.parse(manifest).spec.containers[0].command.filter((flag: string) => flag.includes("admission"));

const newStack = () => new TerraformStack(Testing.app(), "test");
const flagsOf = (args: Args) => admissionOf(manifestOf(bootstrapOf(newStack(), args)));

/** The flags once Terraform has worked out the tokens, which are secret, and stand for these values. */
function flagsByTerraform(values: Record<string, string>) {
  const { manifest } = evaluate<{ manifest: string }>((stack) => {
    const token = (name: string) => new TerraformVariable(stack, name, { default: values[name], sensitive: true });
    const args = Object.fromEntries(Object.keys(values).map((name) => [name, token(name).stringValue]));
    const { settings } = bootstrapOf(newStack(), args);
    // The manifest holds no key, so the stack needs none of the resources that make them.
    const value = literal(manifestOf({ settings, secrets: bootstrapOf(newStack(), {}).secrets } as Bootstrap));
    new TerraformOutput(stack, "manifest", { value, sensitive: true });
  });
  return admissionOf(manifest);
}

const OFF = ' "NodeRestriction", DefaultTolerationSeconds,validatingadmissionpolicy ServiceAccount';

test.each<[string, () => string[]]>([
  ["enables another plugin", () => flagsOf({ "enable-admission-plugins": "AlwaysPullImages" })],
  [
    "disables ours, spelt loosely",
    () => flagsOf({ "--enable_admission_plugins ": ["AlwaysPullImages", ""], "-disable-admission_plugins": OFF }),
  ],
  [
    "disables ours in tokens",
    () => flagsByTerraform({ "enable-admission-plugins": "AlwaysPullImages\n", "disable-admission-plugins": OFF }),
  ],
  [
    "uses admission-control",
    () => flagsOf({ "admission-control": "AlwaysPullImages", "enable-admission-plugins": [] }),
  ],
])("a kubelet can delete only its own Node where the user %s", async (_name, make) => {
  const flags = make();
  const api = await ApiServer.start({ admission: flags });
  try {
    const { settings, secrets, token } = bootstrapOf(newStack(), {});
    const { objects } = accessManifest(settings, secrets, token);
    const node = (name: string) => ({ apiVersion: "v1", kind: "Node", metadata: { name } });
    const account = { apiVersion: "v1", kind: "ServiceAccount", metadata: { name: "default" } };
    api.apply([
      ...objects.filter(({ metadata }) => metadata.name === "squall:leave"),
      account,
      node("own"),
      node("other"),
    ]);
    const remove = (name: string) =>
      api.kubectl(["delete", "node", name, "--wait=false", "--as=system:node:own", "--as-group=system:nodes"]);
    expect(() => remove("other")).toThrow(/node "own" is not allowed to modify node "other"/);
    expect(remove("own")).toContain("deleted");

    const { spec } = JSON.parse(api.kubectl(["run", "pod", "--image=example.com/a:1", "--output=json"]));
    expect(spec.containers[0].imagePullPolicy).toBe("Always");
    const ran = api.kubectl(["get", "--raw=/metrics"]);
    expect(ran).toContain('name="ValidatingAdmissionPolicy"');
    expect(ran.includes('name="DefaultTolerationSeconds"')).toBe(
      flags.length === 1 && flags[0]!.startsWith("--enable"),
    );
  } finally {
    await api.stop();
  }
});

test("tokens give the same flags as their values", () => {
  const values = { "admission-control": "LimitRanger, noderestriction" };
  expect(flagsByTerraform(values)).toEqual(flagsOf(values));
});

test("without the user's flags, there is only ours", () => {
  const ours = ["--enable-admission-plugins=NodeRestriction"];
  expect(flagsOf({})).toEqual(ours);
  expect(flagsOf({ "enable-admission-plugins": [], "disable-admission-plugins": "NodeRestriction" })).toEqual(ours);
});
