import { FederatedIdentityCredential } from "@cdktf/provider-azurerm/lib/federated-identity-credential";
import { RoleAssignment } from "@cdktf/provider-azurerm/lib/role-assignment";
import type { StorageAccount } from "@cdktf/provider-azurerm/lib/storage-account";
import { StorageAccountStaticWebsiteA } from "@cdktf/provider-azurerm/lib/storage-account-static-website";
import { StorageBlob } from "@cdktf/provider-azurerm/lib/storage-blob";
import { UserAssignedIdentity } from "@cdktf/provider-azurerm/lib/user-assigned-identity";
import { Construct } from "constructs";
import type { EnvVar, Volume, VolumeMount } from "kubernetes-types/core/v1";
import { type ClusterCore, DISCOVERY_PATHS, discoveryDocuments } from "../../lib/cluster";
import { literal } from "../../lib/terraform";
import {
  dnsLabel,
  known,
  line,
  map,
  matching,
  object,
  Problems,
  readProps,
  required,
  type Rules,
  shortName,
} from "../../lib/validation";
import { type AzureContext, contextOf } from "./context";
import { issuerAccountOf } from "./issuer";
import type { AzureClusterProps } from "./props";

/** A role, and where it holds. */
export interface AzureRoleGrant {
  /** The id of a resource, resource group or subscription. */
  readonly scope: string;
  /** Such as `"Storage Blob Data Reader"`. */
  readonly roleDefinitionName: string;
}

/** A service account, and what its pods may do in Azure. */
export interface AzureServiceAccountGrant {
  /** The service account's namespace. */
  readonly namespace: string;
  /** The service account's name. It need not exist yet. */
  readonly serviceAccount: string;
  /**
   * Roles to assign, each under a key of your choice that becomes part of its Terraform address.
   * @default - none
   */
  readonly roles?: Readonly<Record<string, AzureRoleGrant>>;
}

/** A service account's identity, and what a pod needs for an Azure SDK to log in as it. */
export interface AzureServiceAccountRole {
  /** The managed identity, to whose `principalId` you may assign more roles. */
  readonly identity: UserAssignedIdentity;
  /** For each container. */
  readonly env: EnvVar[];
  /** For each container. */
  readonly volumeMount: VolumeMount;
  /** For the pod. */
  readonly volume: Volume;
}

const AUDIENCE = "api://AzureADTokenExchange";
const TOKEN_DIRECTORY = "/var/run/secrets/azure";

const GRANT_RULES: Rules<AzureServiceAccountGrant> = {
  namespace: required(dnsLabel(63), "default"),
  serviceAccount: required(
    matching(/^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$/, "give one service account's name"),
    "default",
  ),
  roles: map(
    object<AzureRoleGrant>({
      scope: required(
        matching(/^\/(subscriptions|providers)\/.+$/i, "give the id of a resource, group or subscription"),
        "/",
      ),
      roleDefinitionName: required(line, "Reader"),
    }),
    known(matching(/^[\w-]{1,63}$/, "use at most 63 letters, digits, _ and -")),
  ),
};

/** Publishes the keys that verify service-account tokens, so that managed identities can trust them. */
export class AzureWorkloadIdentity extends Construct {
  /** The `iss` of the cluster's tokens. */
  readonly issuer: string;
  /** Its static website serves the discovery document and the public key. */
  readonly storageAccount: StorageAccount;
  private readonly context: AzureContext;
  /** @internal */
  readonly documents: StorageBlob[];

  /** @internal */
  constructor(core: ClusterCore<AzureClusterProps>) {
    super(core.scope, "workload-identity");
    this.context = contextOf(core);
    this.storageAccount = issuerAccountOf(core.scope);
    this.issuer = core.settings.serviceAccountIssuer;
    const { provider } = core.props;
    const website = new StorageAccountStaticWebsiteA(this, "website", {
      provider,
      storageAccountId: this.storageAccount.id,
      // The provider wants one. There is no such blob.
      indexDocument: "index.html",
    });
    const texts = discoveryDocuments(this, "documents", core.bootstrap);
    this.documents = (["configuration", "jwks"] as const).map(
      (name) =>
        new StorageBlob(this, name, {
          provider,
          storageAccountName: this.storageAccount.name,
          // Azure makes it along with the website.
          storageContainerName: "$web",
          name: DISCOVERY_PATHS[name],
          type: "Block",
          sourceContent: texts[name],
          contentType: "application/json",
          dependsOn: [website],
        }),
    );
  }

  /** Makes a managed identity that only pods of one service account can log in as. */
  grantRole(id: string, given: AzureServiceAccountGrant): AzureServiceAccountRole {
    const scope = new Construct(this, `role-${id}`);
    const problems = new Problems(scope);
    if (!/^[a-z\d][a-z\d-]{0,62}$/.test(id)) {
      problems.add("id", "becomes part of the identity's name; use at most 63 lower-case letters, digits and -");
    }
    const { namespace, serviceAccount, roles = {} } = readProps(given, GRANT_RULES, problems);
    problems.throwIfAny();

    const { group, settings } = this.context;
    const { provider, resourceGroupName } = group;
    const identity = new UserAssignedIdentity(scope, "identity", {
      ...group,
      name: shortName([settings.clusterName, id, "pods"], 128),
    });
    new FederatedIdentityCredential(scope, "trust", {
      provider,
      resourceGroupName,
      parentId: identity.id,
      name: "kubernetes",
      issuer: this.issuer,
      subject: `system:serviceaccount:${namespace}:${serviceAccount}`,
      audience: [AUDIENCE],
      dependsOn: this.documents,
    });
    for (const [key, role] of Object.entries(roles)) {
      new RoleAssignment(scope, `assignment-${key}`, {
        provider,
        scope: literal(role.scope),
        roleDefinitionName: literal(role.roleDefinitionName),
        principalId: identity.principalId,
        principalType: "ServicePrincipal",
      });
    }
    return {
      identity,
      env: [
        { name: "AZURE_CLIENT_ID", value: identity.clientId },
        { name: "AZURE_TENANT_ID", value: identity.tenantId },
        { name: "AZURE_AUTHORITY_HOST", value: "https://login.microsoftonline.com/" },
        { name: "AZURE_FEDERATED_TOKEN_FILE", value: `${TOKEN_DIRECTORY}/token` },
      ],
      volumeMount: { name: "azure-token", mountPath: TOKEN_DIRECTORY, readOnly: true },
      volume: {
        name: "azure-token",
        projected: { sources: [{ serviceAccountToken: { audience: AUDIENCE, path: "token" } }] },
      },
    };
  }
}
