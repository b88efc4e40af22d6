import { MillwrightError } from "../errors";
import { findSecrets, replaceSpans } from "../secrets/find-secrets";
import { FREE_FORM } from "../secrets/map-text";
import { REDACTED } from "../secrets/marks";

const MIN_LENGTH = 8;
const MAX_LENGTH = 20_000;
/** The shape of the log's own types, fields and statuses, some of which no event may have used yet. */
const LIKE_A_NAME = /^[a-z][A-Za-z._-]{0,23}$/;

/** Columns and fields by which one record finds another, or by which the factory decides. */
const STRUCTURAL =
  /^(id|key|kind|type|status|outcome|role|issue|gate|work|thread|token|worker|model|provider|origin|branch|commit|tree|base|onto|start|head|upstream|requires|version|slug|email|hash|blob|log|sealed|tool|cause|severity|verdict|limit|dependsOn|claims|order|after)$|(Ids?|Key|Hash|Branch)$/;

export function isStructural(name: string): boolean {
  return STRUCTURAL.test(name);
}

export function refuseStructural(where: string): never {
  throw new MillwrightError(
    "invalid",
    `This text is part of the log's structure (${where}), which purging it would corrupt. Nothing was changed. ` +
      "Give the whole secret, or include the text around it.",
  );
}

/** The secret as it was meant, however it was pasted or saved. */
export function cleanSecret(text: string): string {
  const secret = text.replaceAll("\r\n", "\n").trim();
  const refuse = (reason: string): never => {
    throw new MillwrightError("invalid", reason);
  };
  if (secret.length > MAX_LENGTH) refuse("A secret has at most 20,000 characters. Purge one at a time.");
  if (/[\0\uFFFD]/.test(secret) || !secret.isWellFormed()) refuse("The secret is not UTF-8 text. Save it as UTF-8.");
  if (secret.includes("[redacted") || REDACTED.includes(secret || " "))
    refuse("This is the mark that stands for a secret. Give the secret itself.");
  if (secret.length < MIN_LENGTH || LIKE_A_NAME.test(secret)) {
    refuse(
      "This is so short, or so like an ordinary word, that purging it could corrupt the log. " +
        "Include the text around it, as in PASSWORD=the-secret.",
    );
  }
  return secret;
}

export interface Scrubbed<T> {
  value: T;
  places: number;
}

/** `secrets` are the secret, and each way in which the log's marks stand for it. */
export function scrubText(text: string, secrets: readonly string[]): Scrubbed<string> {
  const spans = findSecrets(text, secrets, { pieces: false });
  return { value: replaceSpans(text, spans, () => REDACTED), places: spans.length };
}

/** Throws where the secret is in the name of a field, or in a field that others refer to. */
export function scrubJson(json: unknown, secrets: readonly string[]): Scrubbed<unknown> {
  let places = 0;
  const scrub = (text: string, structure: string | null): string => {
    const scrubbed = scrubText(text, secrets);
    if (scrubbed.places > 0 && structure) refuseStructural(structure);
    places += scrubbed.places;
    return scrubbed.value;
  };
  const visit = (each: unknown, field: string, free: boolean): unknown => {
    if (typeof each === "string") return scrub(each, !free && isStructural(field) ? `the field "${field}"` : null);
    if (Array.isArray(each)) return each.map((item) => visit(item, field, free));
    if (each === null || typeof each !== "object") return each;
    return Object.fromEntries(
      Object.entries(each).map(([name, inner]) => [
        scrub(name, free ? null : "the name of a field"),
        visit(inner, name, free || FREE_FORM.has(name)),
      ]),
    );
  };
  const value = visit(json, "", false);
  return { value, places };
}
