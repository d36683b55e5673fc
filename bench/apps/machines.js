// Usage: node machines.js COUNT [RELEASE_DIRECTORY]. A bare-metal cluster of so many machines, three of them controllers.
const { App, TerraformStack } = require("cdktf");
const { BareMetalCluster } = require(`${process.argv[3] ?? "cdktf-squall"}/bare-metal`);

const machines = Array.from({ length: Number(process.argv[2]) }, (_, index) => ({
  name: `node${index}`,
  domain: `node${index}.example.com`,
}));
const app = new App();
new BareMetalCluster(new TerraformStack(app, "bench"), "cluster", {
  clusterName: "bench",
  kubernetesVersion: "v1.36.5",
  k8sDomainName: "api.example.com",
  controllers: machines.slice(0, 3),
  workers: machines.slice(3),
});
app.synth();
