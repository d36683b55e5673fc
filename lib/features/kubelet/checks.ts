// The rules between fields at which a kubelet stops. A comparison with a token is false, so tokens pass.
import type { Problems } from "../../validation/problems";
import { isObject } from "../../validation/rules";
import { isToken, show } from "../../validation/show";
import { amount, isOn, seconds, words } from "../components/formats";
import type { OsSettings } from "../os/settings";
import { kubeletConfiguration, overlay } from "./configuration";
import { effective } from "./fields";
import { KUBELET_SYSCTLS } from "./kernel";
import type { KubeletOptions } from "./props";

interface Kubelet {
  /** A field's value. */
  readonly get: (field: string) => unknown;
  /** Reports a field's value, with what is wrong and the fix. */
  readonly refuse: (field: string, message: string) => void;
  readonly gates: KubeletOptions["featureGates"];
}

const number = (value: unknown): number => (isToken(value) ? NaN : Number(value));
const entries = (value: unknown): [string, unknown][] =>
  isObject(value) && !isToken(value) ? Object.entries(value) : [];
const isSet = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : Boolean(value));

function checkImages({ get, refuse }: Kubelet): void {
  const [high, low] = ["imageGCHighThresholdPercent", "imageGCLowThresholdPercent"];
  const [top, bottom] = [number(get(high) ?? 85), number(get(low) ?? 80)];
  if (bottom >= top && get(low) === undefined) refuse(high, `set ${low}, which is 80 by default, to less than that`);
  else if (bottom >= top) refuse(low, `give less than ${high}, ${top}`);

  const [oldest, youngest] = [seconds(get("imageMaximumGCAge")), seconds(get("imageMinimumGCAge") ?? "2m")];
  if (oldest > 0 && oldest <= youngest) refuse("imageMaximumGCAge", `give more than imageMinimumGCAge, ${youngest}s`);

  if (isOn(get("serializeImagePulls")) && number(get("maxParallelImagePulls")) > 1) {
    refuse("maxParallelImagePulls", "leave out either it or serializeImagePulls");
  }
}

function checkShutdown({ get, refuse, gates }: Kubelet): void {
  const [all, critical] = ["shutdownGracePeriod", "shutdownGracePeriodCriticalPods"];
  const given = [all, critical].find((field) => seconds(get(field)) > 0);
  if (given && gates?.GracefulNodeShutdown === false) {
    refuse(given, "leave it out while the feature gate GracefulNodeShutdown is off");
  } else if (
    given &&
    isSet(get("shutdownGracePeriodByPodPriority")) &&
    !isToken(get("shutdownGracePeriodByPodPriority"))
  ) {
    refuse(given, "leave out either it or shutdownGracePeriodByPodPriority");
  } else if (seconds(get(critical)) > seconds(get(all) ?? 0)) {
    refuse(critical, `it is a part of ${all}, so give at most ${show(get(all) ?? "0s")}`);
  }
}

function checkEviction({ get, refuse }: Kubelet): void {
  const periods = get("evictionSoftGracePeriod");
  const timed = new Set(entries(periods).map(([signal]) => signal));
  for (const [signal, limit] of isToken(periods) ? [] : entries(get("evictionSoft"))) {
    if (timed.has(signal) || isToken(limit) || limit === "0%" || limit === "100%") continue;
    refuse("evictionSoft", `give ${show(signal)} a time in evictionSoftGracePeriod too, such as "1m30s"`);
  }
}

function checkReservations({ get, refuse }: Kubelet): void {
  const enforced = isToken(get("enforceNodeAllocatable")) ? [] : words(get("enforceNodeAllocatable"));
  for (const owner of ["system", "kube"]) {
    const cgroup = `${owner}ReservedCgroup`;
    if (enforced.some((name) => name.startsWith(`${owner}-reserved`)) && !get(cgroup)) {
      refuse("enforceNodeAllocatable", `set ${cgroup} too`);
    }
    const both = [get(cgroup), get("reservedSystemCPUs")];
    if (both.every((value) => value && !isToken(value))) refuse(cgroup, "leave out either it or reservedSystemCPUs");
  }
  if (get("systemCgroups") && !get("cgroupRoot")) refuse("systemCgroups", 'set cgroupRoot too, such as "/"');

  const mayHoldCpu = (reserved: unknown): boolean =>
    isToken(reserved) || entries(reserved).some(([resource, size]) => resource === "cpu" && amount(size) !== 0);
  const hasCpu = get("reservedSystemCPUs") || [get("systemReserved"), get("kubeReserved")].some(mayHoldCpu);
  if (get("cpuManagerPolicy") === "static" && !hasCpu) {
    refuse("cpuManagerPolicy", 'reserve some CPU too, as with systemReserved: { cpu: "500m" } or reservedSystemCPUs');
  }
  if (get("memoryManagerPolicy") === "Static" && !isSet(get("reservedMemory"))) {
    refuse("memoryManagerPolicy", "set reservedMemory too");
  }
}

function checkSysctls({ get, refuse }: Kubelet, sysctls: OsSettings["sysctls"]): void {
  if (!isOn(get("protectKernelDefaults"))) return;
  for (const [name, value] of Object.entries(sysctls)) {
    const wanted = KUBELET_SYSCTLS[name.replaceAll("/", ".")];
    if (wanted === undefined || isToken(value) || Number(value) === wanted) continue;
    refuse(
      "protectKernelDefaults",
      `the kubelet then demands ${name}=${wanted}, so leave ${show(value)} out of sysctls`,
    );
  }
}

function checkServing({ get, refuse }: Kubelet): void {
  const why = "the API server would refuse that kubelet's certificate, so leave out either this or verifyKubelets";
  if (!isOn(get("serverTLSBootstrap"))) refuse("serverTLSBootstrap", why);
  if (get("tlsCertFile")) refuse("tlsCertFile", why);
}

/** Checks the options of a pool or a machine, at `prop`, once they are laid over the cluster's. */
export function checkKubelet(
  settings: OsSettings & { readonly kubelet: KubeletOptions; readonly verifyKubelets: boolean },
  own: KubeletOptions | undefined,
  prop: string,
  problems: Problems,
): void {
  // A wrong value was left out, and the rules would only echo that.
  if (own === undefined || problems.has(prop)) return;
  const given = overlay(settings.kubelet, own);
  // Files that synth does not read may hold the rest.
  if (given.extraArgs?.["config-dir"]) return;
  const options = { ...given, config: kubeletConfiguration(settings, "worker", given) };
  const kubelet: Kubelet = {
    gates: given.featureGates,
    get: (field) => effective(options, field).value,
    refuse(field, message) {
      const found = effective(options, field);
      const isInherited = Object.keys(own).length > 0 && effective(own, field).value === undefined;
      problems.add(
        `${prop}.${found.prop}`,
        `is ${show(found.value)}${isInherited ? ", from the cluster" : ""}; ${message}`,
      );
    },
  };
  for (const check of [checkImages, checkShutdown, checkEviction, checkReservations]) check(kubelet);
  checkSysctls(kubelet, settings.sysctls);
  if (settings.verifyKubelets) checkServing(kubelet);
}
