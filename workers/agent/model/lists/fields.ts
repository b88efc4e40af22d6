import { z } from "zod";
import { EFFORTS, type Effort } from "@/server/core/models/effort";
import { storable } from "@/server/core/text/storable";

/** A field that is missing, null or of another type is unknown. */
export function maybe<Value>(schema: z.ZodType<Value>): z.ZodType<Value | undefined> {
  return schema.optional().catch(undefined);
}

/** A name that can follow the colon of a model's id, and be shown on one line. */
export const modelName = z.string().regex(/^[^\s\p{C}][^\p{C}\p{Zl}\p{Zp}]{0,299}$/u);
export const title = maybe(z.string().transform((text) => storable(text.replace(/\s+/g, " ").slice(0, 200))));
export const tokens = maybe(z.int().positive());
export const words = maybe(z.array(z.unknown()));
export const flag = maybe(z.boolean());

/** YYYY-MM-DD, from a date or from seconds since 1970. Providers give 1970 itself for a date that they don't know. */
export const day = maybe(
  z
    .union([z.string(), z.number().transform((seconds) => seconds * 1000)])
    .pipe(z.coerce.date<string | number>().min(new Date("2015")).max(new Date("2200")))
    .transform((date) => date.toISOString().slice(0, 10)),
);

export function isPast(date: string | undefined): boolean {
  return date !== undefined && date < new Date().toISOString().slice(0, 10);
}

/** Our levels among a provider's. */
export function effortsAmong(levels: unknown[], mayBeOff: boolean): Effort[] {
  return EFFORTS.filter((effort) => (effort === "off" ? mayBeOff : levels.includes(effort)));
}

const OTHER_TASK = /(?<![a-z])(embed|rerank|moderation|transcri|tts|speech|audio|realtime|live|image|video)|embedding/i;

/** For a list that does not say what its models do. It only tidies the list: such a name can still be called. */
export function namesAnotherTask(name: string): boolean {
  return OTHER_TASK.test(name);
}
