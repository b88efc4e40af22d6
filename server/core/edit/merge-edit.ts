import { createHash } from "node:crypto";
import type { z } from "zod";
import { MillwrightError } from "../errors";
import { type Conflict, describeConflicts } from "./describe-conflict";
import type { Edit } from "./edit-schemas";
import { isFields, isSame, itemsByName, type PlainObject, sideBySide } from "./plain-values";

/** The refusal of an edit. The same edit, sent again with this `overwrite`, replaces what the message describes. */
export class EditConflict extends MillwrightError {
  constructor(
    message: string,
    readonly overwrite: string,
  ) {
    super("conflict", message);
  }
}

interface MergeOptions<Value> extends Edit<Partial<Value>> {
  /** The thing in words, such as "the article data-model". */
  what: string;
  /** A sentence for a refusal, such as which version is now the latest. */
  note?: string;
  /** Checks the result, since two changes that are each valid may together pass a limit. */
  schema: z.ZodType<Value>;
  /** As it is stored, read under the lock that the result is written under. Null if there is no such thing. */
  current: Value | null;
  /** A field that is left out stays as it is. */
  change: Partial<Value>;
  /** Fields that the act rests on, so that someone else's change to one refuses it even if this edit leaves it alone. */
  restsOn?: readonly (keyof Value & string)[];
  /** Fields, at any depth, whose parts only make sense together, and so are never merged part by part. */
  indivisible?: string[];
}

/** Takes each side's changes: of an object field by field, and of a list item by item. At a conflict, `wanted` wins. */
function mergeValues(sides: Conflict, indivisible: string[], conflicts: Conflict[]): unknown {
  const { path, shown, wanted, current } = sides;
  if (isSame(wanted, shown) || isSame(wanted, current)) return current;
  if (isSame(current, shown)) return wanted;
  const mergePart = (name: string, [now, before, mine]: unknown[]): unknown =>
    mergeValues({ path: [...path, name], shown: before, wanted: mine, current: now }, indivisible, conflicts);
  if (!indivisible.includes(path.at(-1) ?? "")) {
    if (isFields(shown) && isFields(wanted) && isFields(current)) {
      const merged = sideBySide(current, shown, wanted).map(([name, values]) => [name, mergePart(name, values)]);
      return Object.fromEntries(merged.filter(([, value]) => value !== undefined));
    }
    const lists = [current, shown, wanted].map(itemsByName);
    if (lists.every((items) => items !== null)) {
      const names = new Set(lists.flatMap((items) => [...items.keys()]));
      const itemsCalled = (name: string): unknown[] => lists.map((items) => items.get(name));
      return [...names].map((name) => mergePart(name, itemsCalled(name))).filter((item) => item !== undefined);
    }
  }
  conflicts.push(sides);
  return wanted;
}

/** `base`, with the fields that are given in place of its own. */
export function withFields<Value>(base: Value | null, given: Partial<Value> | null | undefined): Value {
  const defined = Object.entries(given ?? {}).filter(([, value]) => value !== undefined);
  return { ...base, ...Object.fromEntries(defined) } as Value;
}

function mergeSides<Value>(options: MergeOptions<Value>, conflicts: Conflict[]): unknown {
  const { current, change, restsOn = [], indivisible = [] } = options;
  if (options.shown === undefined) return withFields(current, change);
  const shown = options.shown && withFields(current, options.shown);
  const wanted = withFields(shown, change);
  if (!shown || !current) {
    if (shown || (current && !isSame(current, wanted))) conflicts.push({ path: [], shown, wanted, current });
    return wanted;
  }
  const moved = restsOn.filter((name) => !isSame(current[name], shown[name]) && !isSame(current[name], wanted[name]));
  const rest: PlainObject = { ...current };
  for (const name of moved) {
    conflicts.push({ path: [name], shown: shown[name], wanted: wanted[name], current: current[name] });
    rest[name] = shown[name];
  }
  return mergeValues({ path: [], shown, wanted, current: rest }, indivisible, conflicts);
}

/**
 * The one rule for saving what a person read earlier. It applies what they changed from `shown` to what is stored now,
 * and refuses where someone else has changed the same value, removed the thing, or made one under the same name.
 */
export function mergeEdit<Value extends object>(options: MergeOptions<Value>): Value {
  const conflicts: Conflict[] = [];
  const merged = mergeSides(options, conflicts);
  const overwrite = createHash("sha256")
    .update(JSON.stringify(conflicts.map(({ path, current }) => [path, current])))
    .digest("hex");
  if (conflicts.length > 0 && options.overwrite !== overwrite) {
    const cause =
      options.shown === null
        ? `Nothing was saved, because ${options.what} exists already.`
        : `Nothing was saved, because someone else has changed ${options.what} in the meantime.`;
    throw new EditConflict(
      `${[cause, options.note].filter(Boolean).join(" ")}\n${describeConflicts(conflicts)}`,
      overwrite,
    );
  }
  const { data, error } = options.schema.safeParse(merged);
  if (error) throw new MillwrightError("invalid", describeIssues(error.issues));
  return data;
}

function describeIssues(issues: z.core.$ZodIssue[]): string {
  return issues
    .map(({ path, message }) => (message.endsWith(".") ? message : `${path.join(".")}: ${message}.`))
    .join(" ");
}
