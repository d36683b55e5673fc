import type { Construct } from "constructs";
import { rotationPhase } from "../features/pki/rotation";
import { DataResource } from "../terraform/data";
import { isPending, milestone } from "../terraform/pending";
import type { ControllerSteps } from "./controllers";
import { type Facts, names, rule } from "./facts";
import type { Settings } from "./settings";

/** Refuses to leave a controller out of what every one must take part in. */
export function guardUnreachable(scope: Construct, settings: Settings, facts: Facts, steps: ControllerSteps): void {
  const { kubernetesVersion, encryptionKeyGeneration, certificates, unreachableControllers } = settings;
  const triggersReplace = {
    kubernetesVersion,
    encryptionKeyGeneration,
    caGeneration: certificates.caGeneration,
    // An API server that was left out would refuse new tokens or workers, or sign with another CA.
    keys: rotationPhase(settings) || undefined,
    join: settings.platform.nodeIssuer && settings.join,
    verifyKubelets: settings.verifyKubelets || undefined,
  };
  const agreed = milestone(scope, "agreed", { triggersReplace, dependsOn: [...steps.done] });
  if (unreachableControllers.length === 0) return;
  const precondition = [
    rule(
      facts,
      ({ restoring }, changing) => `!${restoring} && !${changing}`,
      "unreachableControllers cannot go with a first deploy, an update from release 0.1.0, an upgrade, a rotation, a " +
        "restore or a change of join or verifyKubelets, nor follow one that failed: every controller must take part. Put that change back, or take the name " +
        "out, and bring that controller back or raise its generation.",
      [isPending(agreed)],
    ),
    rule(
      facts,
      ({ some }) => `${some("c.off && c.new")} == 0`,
      `This plan makes a new machine for ${names(facts, "c.off && c.new")}, which would never be set up. Take that name ` +
        "out of unreachableControllers.",
    ),
  ];
  new DataResource(scope, "unreachable", { lifecycle: { precondition } });
}
