import { join } from "node:path";
import { findScript, type NodeFile, readScript } from "./files";

const EVERY_NODE = ["common", "download", "images", "api", "kubelet"];
const BUNDLE = ["install", "issuer", "staging", "password", "stage", "failure"];

/** The names of the scripts that every node of a role has. */
export const NODE_SCRIPTS = {
  controller: [
    ...EVERY_NODE,
    ...BUNDLE,
    ...["controller", "tools", "pods", "etcd", "members", "certificates", "records", "store", "snapshot"],
    ...["worker", "own-node", "retire", "step-down", "rotation", "serving", "approve"],
    ...["init", "vouch", "prepare", "join", "converge", "restore", "renew", "reap", "backup"],
  ],
  worker: [...EVERY_NODE, ...BUNDLE, "worker", "rejoin", "turn", "converge-worker"],
  "pool-worker": [...EVERY_NODE, "worker", "rejoin", "leave"],
} as const;

/** A file of scripts/tasks, at its place in a task's payload. */
export function taskScript(path: string): NodeFile {
  return { path, content: findScript("tasks", path) };
}

/** The script that unpacks a payload on a machine, and runs one of its files. */
export function launchScript(): string {
  return readScript(join(__dirname, "../scripts"), "launch.sh");
}
