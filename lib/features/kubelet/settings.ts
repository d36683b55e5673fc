import { nodeLabels, nodeTaints } from "../../kubernetes/labels";
import type { Feature, WithDefaults } from "../../validation/feature";
import { anything, flag, known, map, object, refine, type Rule, type Rules } from "../../validation/rules";
import { show } from "../../validation/show";
import { line, matching } from "../../validation/values";
import { fields } from "../components/formats";
import { isWithin } from "../components/paths";
import { checkConfig, componentRules, extraFiles, unrefused } from "../components/rules";
import { TREATMENTS } from "../components/treatments";
import { containerd } from "../containerd/rules";
import type { ContainerdSettings } from "../containerd/settings";
import type { PkiSettings } from "../pki/settings";
import { checkKubelet } from "./checks";
import { FIELD_FORMATS, FLAG_FORMATS } from "./fields";
import type { KubeletOptions, KubeletProps, NodeProps } from "./props";

/** The kubelet runs on the host, whose /usr neither system lets us write. */
const hostFiles = refine(extraFiles, (all, prop, problems) => {
  for (const path of Object.keys(all).filter((one) => isWithin(one, "/usr"))) {
    problems.add(`a key of ${prop}`, `is ${show(path)}, but /usr is read-only; use a path in /etc, /opt or /var`);
  }
  return all;
});

const ROWS = TREATMENTS["kubelet.config"];

const fieldName = matching(
  /^[a-z][A-Za-z\d]*$/,
  'give a field of KubeletConfiguration, such as "maxPods"',
  known(line),
);

const config = checkConfig(refine(map(anything<unknown>(), unrefused(fieldName, ROWS)), fields(FIELD_FORMATS)), ROWS);

export const kubelet: Rule<KubeletOptions> = object<KubeletOptions>(
  { ...componentRules("kubelet", FLAG_FORMATS), extraFiles: hostFiles, config },
  { args: "extraArgs", flags: "extraArgs" },
);

export const NODE_RULES: Rules<NodeProps> = { nodeLabels, nodeTaints, kubelet, containerd };

const DEFAULTS = { kubelet: {}, schedulableControllers: false, verifyKubelets: false };

export interface KubeletSettings extends PkiSettings, ContainerdSettings, WithDefaults<KubeletProps, typeof DEFAULTS> {}

export const KUBELET: Feature<KubeletProps, KubeletSettings> = {
  rules: { kubelet, schedulableControllers: flag, verifyKubelets: flag },
  defaults: DEFAULTS,
  checks: [(settings, problems) => checkKubelet(settings, {}, "kubelet", problems)],
};
