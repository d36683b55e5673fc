const { TerraformVariable } = require("cdktf");
const { squall } = require("./squall");

const DEFAULTS = {
  clusterName: "lab",
  kubernetesVersion: "v1.34.3",
  k8sDomainName: "api.lab.test",
  controllers: ["c1"],
  networking: "none",
  // The size of the conntrack table is the host's.
  kubeProxy: { config: { conntrack: { maxPerCore: 0 } } },
  kubelet: {
    config: {
      // The stand-in CNI learns a Node's ranges from the kubelet, which looks only when it updates the status.
      nodeStatusUpdateFrequency: "2s",
      nodeStatusReportFrequency: "5m",
      // The disk is the host's, and however full it is is no fault of a node.
      imageGCHighThresholdPercent: 100,
      evictionHard: { "nodefs.available": "0%", "imagefs.available": "0%" },
    },
  },
};

const isPlain = (value) => value?.constructor === Object;

function merge(base, given) {
  if (!isPlain(base) || !isPlain(given)) return given;
  return {
    ...base,
    ...Object.fromEntries(Object.entries(given).map(([key, value]) => [key, merge(base[key], value)])),
  };
}

function exported(name) {
  return squall()[name] ?? squall("addons")[name];
}

/** Replaces the markers for what JSON cannot hold. */
function revive(stack, value) {
  if (Array.isArray(value)) return value.map((item) => revive(stack, item));
  if (!isPlain(value)) return value;
  if (value.$variable) {
    const id = value.$variable;
    return (stack.node.tryFindChild(id) ?? new TerraformVariable(stack, id, { type: "string", sensitive: true }))
      .stringValue;
  }
  if (value.$listVariable) {
    return new TerraformVariable(stack, value.$listVariable, { type: "list(string)", sensitive: true }).listValue;
  }
  if (value.$new) return new (exported(value.$new))(...revive(stack, value.args));
  if (value.$call) {
    const [owner, method] = value.$call.split(".");
    return exported(owner)[method](...revive(stack, value.args));
  }
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, revive(stack, item)]));
}

function withDomain(machine) {
  const given = typeof machine === "string" ? { name: machine } : machine;
  return { domain: `${given.name}.lab.test`, ...given };
}

exports.clusterProps = (stack, { props: given = {} }) => {
  const props = revive(stack, merge(DEFAULTS, given));
  return { ...props, controllers: props.controllers.map(withDomain), workers: props.workers?.map(withDomain) };
};

exports.poolProps = (stack, given = {}) => revive(stack, given);
