// The order of a rotation's two deploys. docs/rotation.md describes them.
import type { ITerraformDependable } from "cdktf";
import type { Construct } from "constructs";
import { networkWorkloads } from "../features/networking/workloads";
import { rotationPhase } from "../features/pki/rotation";
import { taskScript } from "../files/scripts";
import type { Task } from "../files/task";
import { NAMESPACE } from "../kubernetes/objects";
import { DataResource } from "../terraform/data";
import { isPending, milestone } from "../terraform/pending";
import { toJson } from "../terraform/text";
import type { ControllerSteps } from "./controllers";
import { type Facts, rule } from "./facts";
import { byOneFrom } from "./guard";
import type { Settings } from "./settings";
import { delay } from "./step";

const ORDER =
  "A rotation takes two deploys, and each must finish before the next: raise certificates.keyGeneration by one with " +
  "trustPrevious: true, and then take trustPrevious out. Once controllers have begun to use the new keys, or to refuse " +
  "the old, that cannot be taken back. Deploy again with the props of the last deploy, and go on from there.";

interface Points {
  readonly steps: ControllerSteps;
  readonly facts: Facts;
  /** A token for the phase of the cluster's first deploy. */
  readonly first: string;
  /** After these, every worker has the deploy's keys. */
  readonly finished: readonly ITerraformDependable[];
}

/** Refuses a deploy of a rotation that is out of order. */
export function guardRotation(scope: Construct, settings: Settings, { steps, facts, first, finished }: Points): void {
  const phase = { value: rotationPhase(settings), first };
  const { trustPrevious } = settings.certificates;
  // Nothing signs with a new key before the last controller converges. No old key is dropped before all have staged.
  const dependsOn = [...(trustPrevious ? [...steps.joins, ...steps.converged.slice(0, -1)] : steps.staged)];
  const begun = byOneFrom(scope, "rotation-begun", phase, ORDER, { dependsOn });
  for (const step of trustPrevious ? steps.converged.slice(-1) : steps.joins) delay(step, [begun]);
  byOneFrom(scope, "rotation-finished", phase, ORDER, { dependsOn: [...finished] });
  if (phase.value === 0 || trustPrevious) return;

  const checked = milestone(scope, "rotation-checked", { triggersReplace: { phase: phase.value }, dependsOn });
  const precondition = rule(
    facts,
    ({ some }, ending) => `!${ending} || ${some("c.destroyed")} < ${facts.count}`,
    "This plan ends a rotation and replaces every controller, so none would be left to see that nothing needs the old " +
      "keys. Do one, and then the other.",
    [isPending(checked)],
  );
  new DataResource(scope, "rotation-ending", { lifecycle: { precondition: [precondition] } });
}

/** Brings the cluster's objects up to its keys, if those are not the ones that it began with. */
export function keysTask(settings: Settings): Task | undefined {
  const isRecovered = settings.etcd.restore?.encryptionKeys !== undefined;
  const phase = rotationPhase(settings);
  if (phase === 0 && !isRecovered) return undefined;
  const namespaces = [...new Set([NAMESPACE, ...networkWorkloads(settings).map(({ namespace }) => namespace)])];
  const restarts = isRecovered || settings.certificates.trustPrevious;
  return {
    script: restarts ? "keys.sh restart" : "keys.sh",
    files: [taskScript("keys.sh"), { path: "namespaces.json", content: toJson(namespaces) }],
    triggers: { phase: String(phase), recovered: String(isRecovered) },
  };
}
