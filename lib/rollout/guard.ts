import { TerraformIterator, type DataConfig, type TerraformResourceLifecycle } from "cdktf";
import type { Construct } from "constructs";
import { addressOf } from "../terraform/address";
import { DataResource } from "../terraform/data";
import { expression } from "../terraform/expression";
import { PLANNED } from "../terraform/pending";
import { literal, named } from "../terraform/text";

// A guard keeps old values by ignoring changes to parts of its input, and compares them in a postcondition. That fails
// at plan, and is not checked at destroy. State holds these inputs, so their shapes must stay as they are.

type Options = Pick<DataConfig, "dependsOn" | "forEach" | "triggersReplace">;

function guard(
  scope: Construct,
  id: string,
  config: Options & Pick<DataConfig, "input">,
  check: { ignore: string[]; condition?: string; message?: string },
): DataResource {
  const lifecycle: TerraformResourceLifecycle = {
    ignoreChanges: check.ignore,
    postcondition: check.condition ? [{ condition: check.condition, errorMessage: check.message! }] : undefined,
  };
  return new DataResource(scope, id, { ...config, lifecycle });
}

/** A token for a guard's old value, for its message. */
export const OLD_VALUE = expression([], () => "self.input.value");

/** Ends a refusal that a first deploy may meet after it has failed. */
export const START_AFRESH =
  "A cluster that never came up can be destroyed, with deletionProtection off, and deployed afresh.";

/** Refuses any change. With `follow`, it takes the new value instead. `remember` adds to its first input. */
export function unchanged(
  scope: Construct,
  id: string,
  value: string,
  message: string,
  { follow = false, remember, ...options }: Options & { follow?: boolean; remember?: object } = {},
): DataResource {
  const condition = expression([value], (now) => `self.input.value == ${now}`);
  const check = { ignore: follow ? [] : ["input"], condition, message: literal(message) };
  return guard(scope, id, { ...options, input: { value: literal(value), ...remember } }, check);
}

/** Refuses any change to each of some props, with one instance for each. */
export function allUnchanged(
  scope: Construct,
  id: string,
  props: Readonly<Record<string, string>>,
  message: (prop: string, value: string) => string,
  remember?: object,
): DataResource {
  const texts = Object.fromEntries(Object.entries(props).map(([prop, value]) => [prop, literal(value)]));
  // A value may be sensitive, which for_each refuses.
  const values = named(scope, `${id}-values`, expression([texts], String));
  const value = expression([values], (all) => `${all}[each.key]`);
  const prop = expression([], () => "each.key");
  return unchanged(scope, id, value, message(prop, value), {
    remember,
    forEach: TerraformIterator.fromList(Object.keys(props)),
  });
}

/** The slot of the other parity keeps the last value of that parity. */
const otherSlot = (value: number): string => `input.${value % 2 === 0 ? "odd" : "even"}`;

function comesFrom(
  scope: Construct,
  id: string,
  { value, allowed }: { value: number; allowed: readonly number[] },
  message: string,
  options?: Options,
): DataResource {
  const condition = `\${contains([${allowed.join(", ")}], self.${otherSlot(value)})}`;
  const check = { ignore: [otherSlot(value)], condition, message: literal(message) };
  return guard(scope, id, { ...options, input: { even: value, odd: value } }, check);
}

/** Lets a number stay or rise by one. */
export function byOne(scope: Construct, id: string, value: number, message: string, options?: Options): DataResource {
  return comesFrom(scope, id, { value, allowed: [value, value - 1] }, message, options);
}

/** The same for a number that a cluster had before it had this guard. `first` is a token for that value. */
export function byOneFrom(
  scope: Construct,
  id: string,
  { value, first }: { value: number; first: string },
  message: string,
  options: Options,
): DataResource {
  const condition = `\${contains([${value}, ${value - 1}], self.${otherSlot(value)})}`;
  const input = value % 2 === 0 ? { even: value, odd: first } : { even: first, odd: value };
  return guard(scope, id, { ...options, input }, { ignore: [otherSlot(value)], condition, message: literal(message) });
}

/** A guard of a number. If the number changes, `last` is a token for the one that the guard had. */
export interface NumberGuard {
  readonly guard: DataResource;
  readonly last: string;
}

/** Lets a number stay or rise by one, and with `mayFall` fall by one. */
export function withinOne(scope: Construct, id: string, value: number, message: string, mayFall: boolean): NumberGuard {
  const made = comesFrom(scope, id, { value, allowed: [value - 1, value, ...(mayFall ? [value + 1] : [])] }, message);
  return { guard: made, last: made.getStringAttribute(otherSlot(value)) };
}

/** Keeps a number as `withinOne` does, and refuses nothing. */
export function lastNumber(scope: Construct, id: string, value: number): NumberGuard {
  const made = guard(scope, id, { input: { even: value, odd: value } }, { ignore: [otherSlot(value)] });
  return { guard: made, last: made.getStringAttribute(otherSlot(value)) };
}

/** Refuses a number that is one or two below the highest that it has had, which is all that `withinOne` lets through. */
export function highest(scope: Construct, id: string, value: number, message: string, options: Options): NumberGuard {
  const others = [1, 2].map((ahead) => `input.n${(value + ahead) % 3}`);
  const last = (self: string): string => `max(${others.map((slot) => `${self}.${slot}`).join(", ")})`;
  const input = { n0: value, n1: value, n2: value, ...PLANNED };
  const condition = `\${${last("self")} <= ${value}}`;
  const check = { ignore: [...others, "input.planned"], condition, message: literal(message) };
  const made = guard(scope, id, { ...options, input }, check);
  return { guard: made, last: expression([], () => last(addressOf(made))) };
}

/** Refuses a number below the first that it had. */
export function atLeastFirst(scope: Construct, id: string, value: number, message: string): DataResource {
  const check = { ignore: ["input"], condition: `\${self.input.value <= ${value}}`, message: literal(message) };
  return guard(scope, id, { input: { value } }, check);
}

interface Level {
  readonly value: number;
  readonly max: number;
}

/** A slot for each number, true up to the value. Those above it keep whether it ever was that high. */
function ladder({ value, max }: Level): { slots: Record<string, boolean>; above: string[] } {
  const level = Math.min(value, max);
  const names = Array.from({ length: max + 2 }, (_, slot) => `n${slot}`);
  return { slots: Object.fromEntries(names.map((name, slot) => [name, slot <= level])), above: names.slice(level + 1) };
}

/** Lets a number from 0 to `max` stay or rise. */
export function neverLower(
  scope: Construct,
  id: string,
  level: Level,
  message: string,
  options?: Options,
): DataResource {
  const { slots, above } = ladder(level);
  const ignore = above.map((slot) => `input.${slot}`);
  const check = { ignore, condition: `\${!self.${ignore[0]}}`, message: literal(message) };
  return guard(scope, id, { ...options, input: slots }, check);
}

/** Keeps a number as `neverLower` does, and refuses nothing. `hasBeen` is a token for whether it was ever as high. */
export function highWater(
  scope: Construct,
  id: string,
  level: Level,
  options: Options,
): { readonly guard: DataResource; readonly hasBeen: (value: number) => string } {
  const { slots, above } = ladder(level);
  const made = guard(scope, id, { ...options, input: slots }, { ignore: above.map((slot) => `input.${slot}`) });
  return { guard: made, hasBeen: (value) => made.getStringAttribute(`input.n${value}`) };
}

/** Lets a patch version stay or rise, within one minor. */
export function neverOlderPatch(
  scope: Construct,
  { minor, patch }: Record<"minor" | "patch", number>,
  text: string,
  options: Pick<Options, "dependsOn">,
): void {
  const { slots, above } = ladder({ value: patch, max: 24 });
  const message = literal(text);
  // As triggers, since a plan prints every slot of an input that changes.
  const ignore = above.map((slot) => `triggers_replace.${slot}`);
  const triggersReplace = { minor, ...slots };
  guard(scope, "patch", { ...options, triggersReplace }, { ignore, condition: `\${!self.${ignore[0]}}`, message });
  // Release 0.1.0 kept the slots in the input of this one, which now stays as it is.
  const condition = `\${try(self.triggers_replace.minor != ${minor} || !self.input.${above[0]}, true)}`;
  guard(scope, "patch-version", {}, { ignore: ["input", "triggers_replace"], condition, message });
}
