import type { DataConfig } from "cdktf";
import type { Construct } from "constructs";
import { DataResource } from "./data";
import { expression } from "./expression";

// An expression cannot ask what a plan does. But a resource that ignores changes to its input takes the plan's time only
// when it is made or replaced, and the plan knows that value.

/** For the input of a resource that ignores changes to it. */
export const PLANNED = { planned: "${plantimestamp()}" };

/** For the config of a resource that needs no other input. */
export const TIMED = { input: PLANNED.planned as never, lifecycle: { ignoreChanges: ["input"] } };

/** A token for whether this plan makes or replaces a resource with `PLANNED` or `TIMED`. A release's may lack them. */
export function isPending(resource: DataResource): string {
  const input = resource.getStringAttribute("input");
  return expression([input], (value) => `(try(${value}.planned, ${value}) == plantimestamp())`);
}

/** A resource that is pending until a deploy has got as far as what it depends on, and again when its triggers change. */
export function milestone(
  scope: Construct,
  id: string,
  config: Pick<DataConfig, "dependsOn" | "forEach" | "triggersReplace" | "provisioners">,
): DataResource {
  return new DataResource(scope, id, { ...config, ...TIMED });
}
