// AWS as nodes call it: under its own names, over TLS, and only with a role's credentials and rights.
import { createServer, type Server } from "node:https";
import { issue } from "../harness/hub/certificates";
import { bucketHost, SERVICE_HOSTS } from "./addresses";
import type { AutoScaling } from "./auto-scaling";
import type { Cloud } from "./cloud";
import { getWebIdentityToken, issuerDocument } from "./issuer";
import { parametersOf, refusal, type Reply, type Request, serving } from "./message";
import { type Fields, list } from "./query";
import { type Access, allows, type Roles } from "./roles";
import { signer } from "./signature";

/** A call that a node made. */
export interface NodeCall {
  readonly instance?: string;
  readonly action: string;
  readonly status: number;
}

const OBJECT_ACTIONS: Record<string, string> = { GET: "Get", HEAD: "Get", PUT: "Put", DELETE: "Delete" };

function s3Access({ method, url }: Request): Access {
  const { pathname, searchParams } = new URL(url, "https://s3");
  const [, bucket, key] = /^\/([^/]*)\/?(.*)$/.exec(decodeURIComponent(pathname)) ?? [];
  if (key)
    return { action: `s3:${OBJECT_ACTIONS[method]}Object`, resource: `arn:aws:s3:::${bucket}/${key}`, context: {} };
  const action = method === "GET" && searchParams.has("list-type") ? "s3:ListBucket" : `s3:${method}`;
  return { action, resource: `arn:aws:s3:::${bucket}`, context: { "s3:prefix": searchParams.get("prefix") ?? "" } };
}

function queryAccess(service: string, request: Request, { groups }: AutoScaling): Access {
  const parameters = parametersOf(request);
  const group = groups.get(parameters.get("AutoScalingGroupName") ?? "")?.settings;
  const action = parameters.get("Action") ?? "";
  if (service === "sts") {
    const [audience, seconds] = [
      parameters.get("Audience.member.1") ?? undefined,
      parameters.get("DurationSeconds") ?? "300",
    ];
    return {
      action: `sts:${action}`,
      resource: "*",
      context: { "sts:IdentityTokenAudience": audience, "sts:DurationSeconds": seconds },
    };
  }
  // The calls that describe take no resource.
  if (!group || action.startsWith("Describe")) return { action: `${service}:${action}`, resource: "*", context: {} };
  const tags = list<Fields>(group.Tags).flatMap(({ Key, Value }) =>
    ["aws", "autoscaling"].map((prefix) => [`${prefix}:ResourceTag/${Key}`, Value] as const),
  );
  return { action: `${service}:${action}`, resource: group.AutoScalingGroupARN, context: Object.fromEntries(tags) };
}

export function createServices(cloud: Cloud, roles: Roles, record: (call: NodeCall) => void): Server {
  async function answer(given: Request): Promise<Reply> {
    if (given.headers.host?.endsWith(".api.aws")) return issuerDocument(given.headers.host, given.url);
    const [, bucket, service = ""] = /^(?:(.+)\.)?(\w+)\.[\w-]+\.amazonaws\.com$/.exec(given.headers.host ?? "") ?? [];
    const url = bucket ? `/${bucket}${given.url}` : given.url;
    const request = { ...given, url, headers: { ...given.headers, host: "127.0.0.1" } };
    const access = service === "s3" ? s3Access(request) : queryAccess(service, request, cloud.autoScaling);
    const session = signer(given, service, roles);
    let reply: Reply;
    if (typeof session === "string") reply = refusal(service, 403, session, "The request is not signed as it must be.");
    else if (!allows(cloud.account, session.role, access))
      reply = refusal(service, 403, "AccessDenied", `${session.role} may not ${access.action} on ${access.resource}`);
    else if (access.action === "sts:GetWebIdentityToken") reply = getWebIdentityToken(session, parametersOf(request));
    else reply = await cloud.answer(request);
    const instance = typeof session === "string" ? undefined : session.instance;
    record({ instance, action: access.action, status: reply.status });
    return reply;
  }
  return createServer(issue("aws", [...SERVICE_HOSTS, bucketHost("*")], "lab"), serving(answer));
}
