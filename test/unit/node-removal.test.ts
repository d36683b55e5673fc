import { TerraformStack, Testing } from "cdktf";
import { BareMetalCluster } from "cdktf-squall/bare-metal";
import { cloud } from "../support/clouds/digital-ocean";
import { addCluster, synthesize } from "../support/clouds/stack";

const commands = (json: string) => [...new Set(json.match(/(?<=sudo bash \S+ --once \S+ \S+ )workers\.sh[^"]*/g))];

test("a droplet that was removed is shut out for a week", () => {
  const { json } = synthesize(cloud, (stack) => addCluster(cloud, stack, "tempest", {}));
  expect(commands(JSON.stringify(json))).toEqual(["workers.sh 604800"]);
});

test("a bare-metal worker that was removed, and may still run, is shut out for ever", () => {
  const stack = new TerraformStack(Testing.app(), "stack");
  new BareMetalCluster(stack, "cluster", {
    clusterName: "mercury",
    kubernetesVersion: "v1.36.2",
    k8sDomainName: "k8s.example.com",
    controllers: [{ name: "c1", domain: "c1.example.com" }],
  });
  expect(commands(Testing.synth(stack))).toEqual(["workers.sh"]);
});
