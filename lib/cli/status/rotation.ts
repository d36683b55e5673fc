import { reported } from "../session";
import type { Asked, NodeConfig } from "./facts";
import type { Problem } from "./report";
import { some } from "./words";

/** Goes by what controllers run, since state may be ahead of a deploy that was refused or stopped. */
export function judgeRotation(controllers: readonly Asked[]): Problem[] {
  const all = controllers.flatMap((asked) => {
    const config = reported<NodeConfig>(asked, "config");
    return config ? [{ name: asked.machine.name, generation: 0, trustPrevious: false, ...config.keys }] : [];
  });
  const trusting = all.filter(({ trustPrevious }) => trustPrevious);
  if (!trusting[0]) return [];
  const { generation } = trusting[0];
  const behind = all.filter((each) => each.generation < generation).map(({ name }) => name);
  const state =
    behind.length > 0
      ? `The new keys have yet to reach ${some(behind)}.`
      : `The previous keys are still valid on ${some(trusting.map(({ name }) => name))}.`;
  return [
    {
      kind: "rotation",
      message: `The rotation to key generation ${generation} is half done. ${state}`,
      fix: "Once a deploy with certificates.trustPrevious has finished, take that out and deploy again.",
    },
  ];
}
