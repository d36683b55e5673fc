// Each of these takes tens of milliseconds to load, and many stacks need none of them.
/* eslint-disable @typescript-eslint/no-require-imports */
import type * as JsYaml from "js-yaml";
import type * as Sshpk from "sshpk";
import type * as Yaml from "yaml";

function onDemand<T>(load: () => unknown): () => T {
  let loaded: unknown;
  return () => (loaded ??= load()) as T;
}

export const yaml = onDemand<typeof Yaml>(() => require("yaml"));
export const jsYaml = onDemand<typeof JsYaml>(() => require("js-yaml"));
export const sshpk = onDemand<typeof Sshpk>(() => require("sshpk"));
