import { DataGoogleProject } from "@cdktf/provider-google/lib/data-google-project";
import type { Construct } from "constructs";
import type { Platform } from "../../lib/cluster";
import { expression, toJson } from "../../lib/terraform";
import type { GoogleCloudClusterProps } from "./props";

const MACHINE = "claims.google.compute_engine";

/** Google has one issuer for all, so a claim must name our project. */
export function machinesOf(projectId: string): NonNullable<Platform["nodeIssuer"]> {
  return {
    url: "https://accounts.google.com",
    isMachine: `has(claims.google) && has(${MACHINE}) && ${MACHINE}.project_id == ${toJson(projectId)}`,
    nodeName: `${MACHINE}.instance_name`,
  };
}

/** With `join: "identity"`, who vouches for a pool's workers. */
export function nodeIssuer(scope: Construct, { join, provider }: GoogleCloudClusterProps): Platform["nodeIssuer"] {
  if (join !== "identity") return undefined;
  // Its `project_id` is an argument, which the provider's schema does not promise to fill in.
  const { id } = new DataGoogleProject(scope, "join-project", { provider });
  return machinesOf(expression([id], (path) => `trimprefix(${path}, "projects/")`));
}
