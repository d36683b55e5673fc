// With --config, the scheduler ignores --kubeconfig and --profiling. So it gets a copy of the user's file that has both.
import { posix } from "node:path";
import { yaml } from "../../validation/parsers";
import type { Problems } from "../../validation/problems";
import { isToken, show } from "../../validation/show";
import { lastValue } from "../components/flags";
import { isOn } from "../components/formats";
import { directoryOf, isInPod } from "../components/paths";
import type { StaticPodOptions } from "../components/props";
import type { StaticPod } from "../components/static-pod";

const NAME = "kube-scheduler";
const KUBECONFIG = `${directoryOf(NAME)}/kubeconfig`;

/** The copy, if synth has the file and can read it. */
function completed(options: StaticPodOptions): string | undefined {
  const text = options.extraFiles?.[posix.normalize(lastValue(options.extraArgs?.config) ?? "")];
  if (text === undefined || isToken(text)) return undefined;
  const { isAlias, isMap, parseDocument } = yaml();
  // Every scalar stays the text that it was, for the scheduler to read in its own way.
  const document = parseDocument(text.replace(/^\ufeff/, ""), { schema: "failsafe" });
  if (document.errors.length > 0 || !isMap(document.contents) || document.has("<<")) return undefined;
  // What starts with a brace would be read as JSON.
  document.contents.flow = false;
  const connection = document.get("clientConnection");
  if (isAlias(connection)) return undefined;
  if (!isMap(connection)) document.set("clientConnection", document.createNode({}));
  const own = document.getIn(["clientConnection", "kubeconfig"]);
  if (!isInPod(NAME, options, String(own))) document.setIn(["clientConnection", "kubeconfig"], KUBECONFIG);
  if (!document.has("enableProfiling")) document.set("enableProfiling", String(isOn(options.extraArgs?.profiling)));
  return document.toString({ lineWidth: 0 });
}

export function withSchedulerConfig(options: StaticPodOptions): Pick<StaticPod, "options" | "files"> {
  const copy = completed(options);
  if (copy === undefined) return { options, files: {} };
  const extraArgs = { ...options.extraArgs, config: `${directoryOf(NAME)}/config.yaml` };
  return { options: { ...options, extraArgs }, files: { "config.yaml": copy } };
}

export function checkSchedulerConfig(options: StaticPodOptions, problems: Problems): void {
  const path = lastValue(options.extraArgs?.config);
  if (!path || completed(options) !== undefined) return;
  if ([KUBECONFIG, "enableProfiling"].every((part) => options.extraFiles?.[path]?.includes(part))) return;
  problems.warn(
    'scheduler.extraArgs["config"]',
    `is ${show(path)}, which synth cannot read as one YAML object in scheduler.extraFiles; see that it sets ` +
      `clientConnection.kubeconfig to ${KUBECONFIG}, and enableProfiling to false`,
  );
}
