import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ApiServer, type ApiServerOptions } from "../../support/api-server";

// kubectl blocks this process, so the issuers cannot answer while it runs: they have a process of their own.
const SERVER = `
  const [directory, jwk] = process.argv.slice(1);
  const read = (name) => require("node:fs").readFileSync(directory + "/" + name);
  const server = require("node:https").createServer({ key: read("key"), cert: read("crt") }, (request, response) => {
    const issuer = "https://" + request.headers.host + "/" + request.url.split("/")[1];
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ issuer, jwks_uri: issuer + "/keys", keys: [JSON.parse(jwk)] }));
  });
  server.listen(0, "127.0.0.1", () => console.log(server.address().port));`;

/** OIDC issuers of any name on loopback, and a real API server that judges their tokens. */
export class Issuers {
  ca = "";
  private readonly directory = mkdtempSync(join(tmpdir(), "squall-oidc-"));
  private readonly keys = generateKeyPairSync("rsa", { modulusLength: 2048 });
  private server?: ChildProcess;
  private api?: ApiServer;
  private port = 0;

  async start(): Promise<void> {
    const request =
      "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=issuer -keyout key -out crt";
    execFileSync("openssl", [...request.split(" "), "-addext", "subjectAltName=IP:127.0.0.1"], {
      cwd: this.directory,
      stdio: "pipe",
    });
    this.ca = readFileSync(join(this.directory, "crt"), "utf8");
    const jwk = JSON.stringify(this.keys.publicKey.export({ format: "jwk" }));
    this.server = spawn(process.execPath, ["-e", SERVER, this.directory, jwk]);
    this.port = Number((await once(this.server.stdout!, "data"))[0]);
  }

  /** Starts the API server with that config, and waits until it takes each of some tokens. */
  async judgeBy(
    authentication: string,
    valid: [issuer: string, claims: object][],
    options?: ApiServerOptions,
  ): Promise<void> {
    const config = join(this.directory, "authentication.json");
    writeFileSync(config, authentication);
    this.api = await ApiServer.start({ ...options, flags: [`--authentication-config=${config}`] });
    for (const token of valid) for (let tries = 0; tries < 60 && !this.userOf(...token); tries++) await sleep(1000);
  }

  urlOf(issuer: string): string {
    return `https://127.0.0.1:${this.port}/${issuer}`;
  }

  /** The user whom the API server takes a token for, if any, and that user's groups. */
  userOf(issuer: string, claims: object): string[] | undefined {
    const text = [{ alg: "RS256" }, { iss: this.urlOf(issuer), exp: Math.floor(Date.now() / 1000) + 3600, ...claims }]
      .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
      .join(".");
    const token = `${text}.${sign("sha256", Buffer.from(text), this.keys.privateKey).toString("base64url")}`;
    const review = { apiVersion: "authentication.k8s.io/v1", kind: "TokenReview", spec: { token } };
    const path = "/apis/authentication.k8s.io/v1/tokenreviews";
    const { status } = JSON.parse(this.api!.kubectl(["create", "--raw", path, "-f-"], JSON.stringify(review)));
    return status.authenticated ? [status.user.username, ...status.user.groups.slice(0, -1)] : undefined;
  }

  async stop(): Promise<void> {
    this.server?.kill();
    await this.api?.stop();
    rmSync(this.directory, { recursive: true, force: true });
  }
}
