// OpenTofu encrypts a live cluster's state, by the very code of the manual.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { TerraformStack, TerraformVariable, Testing } from "cdktf";
import { BareMetalCluster } from "../../platforms/bare-metal";
import { controllers, disconnect, METAL } from "../support/dry-cluster";
import { Workspace } from "../support/terraform";

const workspace = new Workspace({ binary: "tofu", env: { TF_VAR_state_passphrase: "correct horse battery staple" } });
afterAll(() => workspace.remove());

function load(code = ""): Workspace {
  const stack = new TerraformStack(Testing.app(), "test");
  new BareMetalCluster(stack, "metal", { ...METAL, controllers: controllers(0) });
  new Function("stack", "TerraformVariable", code)(stack, TerraformVariable);
  const json = JSON.parse(Testing.synth(stack, true));
  disconnect(json);
  return workspace.load(JSON.stringify(json));
}

test("no key can be found in an encrypted state, and encrypting it changes no resource", () => {
  const state = () => readFileSync(join(workspace.directory, "terraform.tfstate"), "utf8");
  load().apply();
  const keys = JSON.parse(state())
    .resources.filter(({ type }) => /^(tls_private_key|random_)/.test(type))
    .map(
      ({ instances: [{ attributes }] }) =>
        attributes.private_key_pem?.split("\n")[1] ?? attributes.base64 ?? attributes.result,
    );
  expect(keys.filter((key: string) => state().includes(key)).length).toBeGreaterThan(15);

  const manual = readFileSync(join(__dirname, "../../docs/rotation.md"), "utf8");
  const [, code] = /## Encrypt the state[^]*?```ts\nimport .*\n([^]*?)```/.exec(manual)!;
  expect(load(code).plan().changes).toEqual([]);
  workspace.apply();
  const text = state() + atob(JSON.parse(state()).encrypted_data);
  expect([...keys, "PRIVATE KEY"].filter((key) => text.includes(key))).toEqual([]);
  expect(workspace.plan().changes).toEqual([]);
});
