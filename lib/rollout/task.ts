import { type ITerraformDependable, TerraformLocal } from "cdktf";
import type { Construct } from "constructs";
import type { Task } from "../files/task";
import type { DataResource } from "../terraform/data";
import { hasToken, literal, named } from "../terraform/text";
import type { Host } from "./host";
import { linesOf } from "./payload";
import { type Phase, PHASES } from "./phases";
import { announce, type Provisioners, run, shortHash, twiceIfUnfinished } from "./step";

interface TaskStepsProps {
  readonly controller: Host;
  /** Stands for the last restore, which brings back older objects, so that every task must run again. */
  readonly restore: string;
  readonly after: readonly ITerraformDependable[];
  /** Whether the twin does the work even if the first step has, since it comes at a later point. */
  readonly repeats?: boolean;
}

/** The two steps that run a task on a controller. */
export class TaskSteps {
  readonly first: DataResource;
  readonly done: DataResource;
  /** Of each trigger. */
  hashes: Readonly<Record<string, string>> = {};
  private readonly files: TerraformLocal;
  private readonly trigger: TerraformLocal;
  private readonly restore: string;

  constructor(
    private readonly scope: Construct,
    private readonly id: Phase,
    { controller, restore, after, repeats }: TaskStepsProps,
    task: Task,
  ) {
    this.restore = restore;
    this.files = new TerraformLocal(scope, `${id}-files`, "");
    this.trigger = new TerraformLocal(scope, `${id}-triggers`, "");
    const work = (once: string): Provisioners =>
      run(controller, id, [{ lines: this.files.asString }], task.script, repeats ? undefined : once);
    const props = { triggers: this.trigger.asString, after };
    ({ first: this.first, done: this.done } = twiceIfUnfinished(
      scope,
      id,
      props,
      announce(controller, PHASES[id]),
      work,
    ));
    this.set(task);
  }

  /** Gives the steps other files and triggers. */
  set({ files, triggers }: Task): void {
    const hash = ([name, text]: [string, string], index: number): [string, string] => {
      const id = `${this.id}-trigger-${index}`;
      this.scope.node.tryRemoveChild(id);
      return [name, shortHash([hasToken(text) ? named(this.scope, id, literal(text)) : text])];
    };
    this.hashes = Object.fromEntries(Object.entries({ ...triggers, restore: this.restore }).map(hash));
    this.files.expression = linesOf(files);
    this.trigger.expression = shortHash(Object.entries(this.hashes).sort().flat());
  }
}
