/** What a deploy says as it comes to a step, by the step's id. */
export const PHASES = {
  stage: "Downloading programs and images. Nothing that runs is touched yet.",
  init: "Creating etcd, unless the cluster has one.",
  restore: "Restoring etcd from the snapshot.",
  join: "Starting new controllers, if there are any.",
  converge: "Updating the controllers, one at a time.",
  verify: "Checking that the controllers are healthy.",
  retire: "Taking former controllers out, if there are any.",
  "new-key": "Switching the controllers to the new keys, one at a time.",
  "make-way": "Looking for webhooks and policies that would stop this deploy.",
  "rewrite-secrets": "Encrypting every Secret with the newest key.",
  core: "Installing RBAC, the pod network and DNS.",
  api: "Waiting for the API to answer through the load balancer.",
  keys: "Bringing the objects of the cluster up to its keys.",
  joiners: "Letting the current workers join.",
  "before-pools": "Preparing the worker pools.",
  "converge-worker": "Setting up and updating the workers.",
  workers: "Removing former workers, and setting labels and taints.",
  addons: "Installing add-ons.",
  ready: "Waiting until the cluster is ready.",
  "verify-kubelets": "Having the API servers verify kubelets.",
} as const;

export type Phase = keyof typeof PHASES;
