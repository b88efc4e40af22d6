import { MillwrightError } from "../errors";

const MARK = "[redacted]";
const MIN_LENGTH = 8;
const MAX_LENGTH = 20_000;
/** The shape of the log's own types, fields and statuses, some of which no event may have used yet. */
const LIKE_A_NAME = /^[a-z][A-Za-z._-]{0,23}$/;

/** Columns and fields by which one record finds another, or by which the factory decides. */
const STRUCTURAL =
  /^(id|key|kind|type|status|outcome|role|issue|gate|work|thread|token|worker|model|provider|origin|branch|commit|tree|base|onto|start|head|upstream|requires|version|slug|email|hash|blob|log|sealed|tool|cause|severity|verdict|limit|dependsOn|claims|order|after)$|(Ids?|Key|Hash|Branch)$/;
/** Fields whose insides are shaped by a model or a user, and mean nothing to the factory. */
const FREE_FORM = new Set(["input", "output", "outputSchema", "env", "providerOptions"]);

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
  if (secret.includes("[redacted") || MARK.includes(secret || " "))
    refuse("This is the mark that stands for a secret. Give the secret itself.");
  if (secret.length < MIN_LENGTH || LIKE_A_NAME.test(secret)) {
    refuse(
      "This is so short, or so like an ordinary word, that purging it could corrupt the log. " +
        "Include the text around it, as in PASSWORD=the-secret.",
    );
  }
  return secret;
}

export function jsonEscaped(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

/** The ways in which tools print a secret, longest first. */
export function formsOf(secret: string): string[] {
  const plain = [secret, secret.replaceAll("\n", "\r\n")];
  const escaped = plain.map(jsonEscaped);
  const ascii = (text: string): string =>
    text.replace(/[^ -\x7f]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
  const forms = [
    ...plain,
    ...escaped.flatMap((text) => [text, jsonEscaped(text), ascii(text), text.replaceAll("/", "\\/")]),
    // As TAP, and as Node and Python quote a string.
    ...[/[\\#]/g, /[\\']/g, /\\/g].map((special) => secret.replace(special, "\\$&").replaceAll("\n", "\\n")),
    encodeURIComponent(secret),
  ];
  return [...new Set(forms)].sort((a, b) => b.length - a.length);
}

export interface Scrubbed<T> {
  value: T;
  places: number;
}

export function scrubText(text: string, forms: readonly string[]): Scrubbed<string> {
  let places = 0;
  const mark = (): string => {
    places += 1;
    return MARK;
  };
  const value = forms.reduce((rest, form) => rest.replaceAll(form, mark), text);
  return { value, places };
}

/** Throws where the secret is in the name of a field, or in a field that others refer to. */
export function scrubJson(json: unknown, forms: readonly string[]): Scrubbed<unknown> {
  let places = 0;
  const scrub = (text: string, structure: string | null): string => {
    const scrubbed = scrubText(text, forms);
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
