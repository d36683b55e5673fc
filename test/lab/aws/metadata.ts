import { randomBytes } from "node:crypto";
import { createServer, type IncomingMessage, type Server } from "node:http";
import { REGION } from "../../terraform/aws/moto";
import type { Account, Instance } from "./account";
import { limitToOneHop } from "./firewall";
import type { Roles } from "./roles";

type Answer = [status: number, body?: string];

const MAX_TOKEN_SECONDS = 21_600;

function read(instance: Instance, path: string, roles: Roles): string | null | undefined {
  const { role } = instance;
  if (role && path === `meta-data/iam/security-credentials/${role}`) return JSON.stringify(roles.credentials(instance));
  const values: Record<string, string | null> = {
    "user-data": instance.userData,
    "meta-data/instance-id": instance.id,
    "meta-data/local-ipv4": instance.privateAddress,
    "meta-data/public-ipv4": instance.publicAddress,
    "meta-data/placement/availability-zone": instance.zone,
    "meta-data/placement/region": REGION,
    "meta-data/services/domain": "amazonaws.com",
    "meta-data/iam/security-credentials": role,
  };
  return values[path.replace(/\/$/, "")];
}

/** The instance metadata service. It knows a caller by its address, and heeds that instance's metadata options. */
export function createMetadataService(account: () => Account, roles: Roles): Server {
  const tokens = new Map<unknown, { readonly instance: string; readonly expires: number }>();

  async function answer({ method, url = "", headers, socket }: IncomingMessage): Promise<Answer> {
    const instance = account().instances.find(({ privateAddress }) => privateAddress === socket.remoteAddress);
    if (!instance?.metadata.enabled) return [403];
    if (url === "/latest/api/token") {
      if (method !== "PUT") return [405];
      if (headers["x-forwarded-for"] !== undefined) return [403];
      const seconds = Number(headers["x-aws-ec2-metadata-token-ttl-seconds"]);
      if (!(Number.isInteger(seconds) && seconds >= 1 && seconds <= MAX_TOKEN_SECONDS)) return [400];
      if (instance.metadata.hopLimit === 1) await limitToOneHop(instance.privateAddress, socket.remotePort ?? 0);
      const token = randomBytes(40).toString("base64");
      tokens.set(token, { instance: instance.id, expires: Date.now() + seconds * 1000 });
      return [200, token];
    }
    const token = headers["x-aws-ec2-metadata-token"];
    const session = tokens.get(token);
    const valid = session?.instance === instance.id && session.expires > Date.now();
    if (!valid && (token !== undefined || instance.metadata.needsToken)) return [401];
    if (method !== "GET" && method !== "HEAD") return [405];
    const value = url.startsWith("/latest/") && read(instance, url.slice("/latest/".length), roles);
    return value ? [200, value] : [404];
  }

  return createServer((request, response) => {
    void answer(request).then(([status, body]) => response.writeHead(status, { connection: "close" }).end(body));
  });
}
