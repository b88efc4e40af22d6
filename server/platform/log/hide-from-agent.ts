import { findSecrets, replaceSpans } from "@/server/core/secrets/find-secrets";
import { type ChangeText, mapText } from "@/server/core/secrets/map-text";
import { markOf } from "@/server/core/secrets/marks";
import { redactorOf } from "./redact";
import { markIdOf } from "./redactor";

/** A provider signs a model's reasoning and takes it back only unchanged, so it gets no marks. */
export function isReasoning(part: { type?: unknown }): boolean {
  return typeof part.type === "string" && /^(thinking|reasoning(\.\w+)?)$/.test(part.type);
}

/**
 * A value as an agent gets it: with a mark for each known secret. What only looks like a credential may be part of
 * the code being built, such as a fixture's dummy key, and stays. `marks` gathers the id of each text that is hidden.
 */
export async function hideFromAgent<T>(value: T, stream: string, marks = new Map<string, string>()): Promise<T> {
  const { secrets, known } = await redactorOf(stream);
  const hideText: ChangeText = (text, isOwn) => {
    const spans = findSecrets(text, secrets, { wholeOnly: known.unprinted });
    if (spans.length === 0 || isOwn()) return text;
    return replaceSpans(text, spans, (found) => {
      if (!marks.has(found)) marks.set(found, markIdOf("m", found));
      return markOf(marks.get(found) as string);
    });
  };
  return mapText(value, hideText, isReasoning);
}
