import type { Feature, WithDefaults } from "../../validation/feature";
import type { Problems } from "../../validation/problems";
import { integer, known, object, oneOf } from "../../validation/rules";
import { show } from "../../validation/show";
import { bareUrl, urlOf } from "../../validation/values";
import { checkFileFlags, checkLeaderElection } from "../components/checks";
import { lastValue } from "../components/flags";
import { seconds } from "../components/formats";
import type { StaticPodOptions } from "../components/props";
import { COMPONENT_NAMES, staticPodRules } from "../components/rules";
import type { EtcdSettings } from "../etcd/settings";
import { checkOwnIssuers } from "./oidc";
import { checkIssuerProxy } from "./oidc-proxy";
import type { ControlPlaneProps } from "./props";
import { apiServer } from "./rules";
import { checkSchedulerConfig } from "./scheduler-config";

const DEFAULTS = {
  apiServer: {},
  controllerManager: {},
  scheduler: {},
  join: "token",
  bootstrapTokenGeneration: 0,
  encryptionKeyGeneration: 0,
} as const;

export interface ControlPlaneSettings extends EtcdSettings, WithDefaults<ControlPlaneProps, typeof DEFAULTS> {
  readonly serviceAccountIssuer: string;
}

/** The issuer whose tokens stay valid beside those of the user's. */
export function defaultIssuer({ clusterDomain }: ControlPlaneSettings): string {
  return `https://kubernetes.default.svc.${clusterDomain}`;
}

function checkBindAddress({ apiServer, platform }: ControlPlaneSettings, problems: Problems): void {
  const count = platform.controllerCount;
  const { bindAddress = "node" } = apiServer;
  if (count > 1 && !["node", "0.0.0.0", "::"].includes(bindAddress)) {
    problems.add(
      "apiServer.bindAddress",
      `is ${show(bindAddress)}, which ${count} controllers cannot all have; use "node"`,
    );
  }
}

function checkEtcdPrefix({ apiServer, etcd }: ControlPlaneSettings, problems: Problems): void {
  if (etcd.external || apiServer.extraArgs?.["etcd-prefix"] === undefined) return;
  problems.add(
    'apiServer.extraArgs["etcd-prefix"]',
    "would hide a cluster's data when changed; use it only with etcd.external",
  );
}

function checkShutdownDelay({ apiServer, platform }: ControlPlaneSettings, problems: Problems): void {
  const delay = lastValue(apiServer.extraArgs?.["shutdown-delay-duration"]);
  if (!(seconds(delay) < platform.balancerDelaySeconds) || platform.controllerCount === 1) return;
  problems.warn(
    'apiServer.extraArgs["shutdown-delay-duration"]',
    `is ${show(delay)}, so requests fail until the balancer notices a restart; give at least "${platform.balancerDelaySeconds}s"`,
  );
}

function checkComponents(settings: ControlPlaneSettings, problems: Problems): void {
  const { apiServer, controllerManager, scheduler, serviceAccountIssuer } = settings;
  checkFileFlags("kube-apiserver", apiServer, "apiServer", problems);
  checkFileFlags("kube-controller-manager", controllerManager, "controllerManager", problems);
  checkFileFlags("kube-scheduler", scheduler, "scheduler", problems);
  checkLeaderElection(controllerManager, "controllerManager", problems);
  checkLeaderElection(scheduler, "scheduler", problems);
  checkSchedulerConfig(scheduler, problems);
  checkOwnIssuers(apiServer.oidc, [serviceAccountIssuer, defaultIssuer(settings)], problems);
}

export const CONTROL_PLANE: Feature<ControlPlaneProps, ControlPlaneSettings> = {
  rules: {
    apiServer,
    controllerManager: object<StaticPodOptions>(staticPodRules("controllerManager"), COMPONENT_NAMES),
    scheduler: object<StaticPodOptions>(staticPodRules("scheduler"), COMPONENT_NAMES),
    serviceAccountIssuer: bareUrl(urlOf("https")),
    join: oneOf("token", "identity"),
    bootstrapTokenGeneration: known(integer(0)),
    encryptionKeyGeneration: known(integer(0)),
  },
  defaults: DEFAULTS,
  derive: (given) => ({ serviceAccountIssuer: given.serviceAccountIssuer ?? defaultIssuer(given) }),
  checks: [checkBindAddress, checkEtcdPrefix, checkShutdownDelay, checkComponents, checkIssuerProxy],
};
