import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { Agent, request } from "node:https";
import { parse } from "yaml";
import { kubectl } from "./kubernetes";
import { statePath } from "./paths";
import { assertInHub, until } from "./process";

export interface WriteReport {
  readonly acknowledged: number;
  /** Writes that were refused or got no answer. */
  readonly failed: number;
  /** The names of acknowledged writes that the cluster no longer has. */
  readonly lost: string[];
  /** The longest time without an acknowledgement. */
  readonly longestGapSeconds: number;
}

interface Kubeconfig {
  clusters: [{ cluster: Record<string, string> }];
  users: [{ user: Record<string, string> }];
}

/** Creates a ConfigMap through the balancer every 100 ms, from its construction until `stop`. */
export class Writer {
  private readonly id = randomUUID().slice(0, 8);
  private readonly agent = new Agent({ keepAlive: true });
  private readonly acknowledged: string[] = [];
  private readonly writes: Promise<void>[] = [];
  private readonly timer: NodeJS.Timeout;
  private lastAcknowledged = performance.now();
  private longestGap = 0;

  /** `kubeconfig` is the text of one to keep to. */
  constructor(private readonly kubeconfig?: string) {
    assertInHub();
    this.timer = setInterval(() => this.writes.push(this.write(`write-${this.id}-${this.writes.length}`)), 100).unref();
  }

  /** Stops writing, and compares what was acknowledged with what the cluster holds. */
  async stop(): Promise<WriteReport> {
    clearInterval(this.timer);
    await Promise.all(this.writes);
    this.closeGap();
    this.agent.destroy();
    const { stdout } = await until("the list of writes", () =>
      kubectl(`get configmaps --namespace=default --selector=writer=${this.id} --output=name --request-timeout=30s`),
    );
    const kept = new Set(stdout.split("\n"));
    return {
      acknowledged: this.acknowledged.length,
      failed: this.writes.length - this.acknowledged.length,
      lost: this.acknowledged.filter((name) => !kept.has(`configmap/${name}`)),
      longestGapSeconds: this.longestGap / 1000,
    };
  }

  private closeGap(): void {
    this.longestGap = Math.max(this.longestGap, performance.now() - this.lastAcknowledged);
    this.lastAcknowledged = performance.now();
  }

  private write(name: string): Promise<void> {
    // Read each time, since a deploy may renew the credential.
    const { clusters, users } = parse(this.kubeconfig ?? readFileSync(statePath("kubeconfig"), "utf8")) as Kubeconfig;
    const [{ cluster }] = clusters;
    const [{ user }] = users;
    const options = {
      method: "POST",
      agent: this.agent,
      timeout: 5000,
      headers: { "content-type": "application/json" },
      ca: atob(cluster["certificate-authority-data"] ?? ""),
      cert: atob(user["client-certificate-data"] ?? ""),
      key: atob(user["client-key-data"] ?? ""),
    };
    return new Promise((resolve) => {
      const post = request(`${cluster.server}/api/v1/namespaces/default/configmaps`, options, (response) => {
        if (response.statusCode === 201) {
          this.acknowledged.push(name);
          this.closeGap();
        }
        response.resume();
      });
      post
        .on("timeout", () => post.destroy())
        .on("error", () => resolve())
        .on("close", resolve);
      post.end(
        JSON.stringify({ apiVersion: "v1", kind: "ConfigMap", metadata: { name, labels: { writer: this.id } } }),
      );
    });
  }
}
