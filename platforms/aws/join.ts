// With `join: "identity"`, a pool's worker joins with a token that STS signs for its instance.
import { IamRolePolicy } from "@cdktf/provider-aws/lib/iam-role-policy";
import type { IamRole } from "@cdktf/provider-aws/lib/iam-role";
import type { Construct } from "constructs";
import { joinAudience, type Platform, type Settings } from "../../lib/cluster";
import type { Problems } from "../../lib/validation";
import { policyDocument } from "./identity";
import type { AwsClusterProps } from "./props";

const CLAIMS = 'claims["https://sts.amazonaws.com/"]';

/** Each account has an issuer of its own, so no claim need name the account. */
export function nodeIssuer({ join, identityIssuer: url }: AwsClusterProps): Platform["nodeIssuer"] {
  if (join !== "identity" || url === undefined) return undefined;
  return {
    url,
    isMachine: `has(${CLAIMS}.ec2_source_instance_arn)`,
    nodeName: `${CLAIMS}.ec2_source_instance_arn.split("/")[1]`,
  };
}

export function checkJoin({ join, identityIssuer }: AwsClusterProps, problems: Problems): void {
  if (join !== "identity" || identityIssuer !== undefined || problems.has("identityIssuer")) return;
  problems.add(
    "identityIssuer",
    'is missing, and join: "identity" needs it; run `aws iam enable-outbound-web-identity-federation` once for the ' +
      "account, and give the IssuerIdentifier that `aws iam get-outbound-web-identity-federation-info` prints",
  );
}

/** Lets a pool's workers get tokens for this cluster, and for nothing else. */
export function allowJoining(
  scope: Construct,
  settings: Settings,
  role: IamRole,
  provider: AwsClusterProps["provider"],
): IamRolePolicy {
  const Condition = {
    "ForAllValues:StringEquals": { "sts:IdentityTokenAudience": joinAudience(settings) },
    NumericLessThanEquals: { "sts:DurationSeconds": "300" },
  };
  const policy = policyDocument([{ Action: ["sts:GetWebIdentityToken"], Resource: ["*"], Condition }]);
  return new IamRolePolicy(scope, "join-policy", { provider, name: "join", role: role.name, policy });
}
