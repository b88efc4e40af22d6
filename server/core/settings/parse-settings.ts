import { LineCounter, parseDocument } from "yaml";
import type { z } from "zod";
import { asObject } from "@/server/core/ecosystems/read-config";
import { MillwrightError, messageOf } from "@/server/core/errors";
import { gateSchema, limitsSchema, type RepoSettings, repoSettingsSchema } from "./repo-settings";

export const MAX_SETTINGS_BYTES = 100_000;

const KEYS: Record<string, string[]> = {
  "": Object.keys(repoSettingsSchema.shape),
  gates: Object.keys(gateSchema.shape),
  limits: Object.keys(limitsSchema.shape),
};
const TYPES: Record<string, string> = {
  string: "text; put it in quotes",
  array: "a list, such as [a, b]",
  object: "a mapping of keys to values",
  record: "a mapping of keys to values",
  boolean: "true or false",
  number: "a number, without quotes or separators",
  int: "a whole number",
};

/** Text copied from a web page brings no-break spaces, which YAML does not count as space. */
export function normaliseSettingsText(text: string): string {
  return text
    .replace(/^\uFEFF/, "")
    .replace(/\r\n?/g, "\n")
    .replace(/^[ \u00a0-]*(\w+:\u00a0+)?/gm, (lead) => lead.replaceAll("\u00a0", " "));
}

/** `declared` holds the top-level keys that the file gives a value, and its limits as `limits.NAME`. */
export function parseSettings(options: { file: string; text: string }): { settings: RepoSettings; declared: string[] } {
  const { file } = options;
  const text = normaliseSettingsText(options.text);
  const lineCounter = new LineCounter();
  const refuse = (offset: number, message: string): never => {
    throw new MillwrightError("invalid", `${file}, line ${lineCounter.linePos(offset).line || 1}: ${message}`);
  };
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true });
  const [error] = document.errors;
  if (error) refuse(error.pos[0], `${error.message.replace(/\.$/, "")}. Correct the YAML there; indent with spaces.`);
  let value: unknown;
  try {
    // A key with nothing after it, as when its entries are commented out, is a key left out.
    value = JSON.parse(JSON.stringify(document.toJS() ?? {}), (_, inner) => inner ?? undefined);
  } catch (cause) {
    refuse(0, `${messageOf(cause).split("\n")[0]}. Write the values out, without aliases.`);
  }
  const result = repoSettingsSchema.safeParse(value);
  if (result.success) {
    const limits = Object.keys(asObject(asObject(value).limits)).map((name) => `limits.${name}`);
    return { settings: result.data, declared: [...Object.keys(asObject(value)), ...limits] };
  }

  const { issues } = result.error;
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? (issues[0] as z.core.$ZodIssue);
  const path = issue.code === "unrecognized_keys" ? [...issue.path, issue.keys[0] as string] : issue.path;
  const nearest = path.map((_, at) => asObject(document.getIn(path.slice(0, at + 1), true)).range).findLast(Boolean);
  const field = path.map((part) => (typeof part === "number" ? `[${part}]` : `.${String(part)}`)).join("");
  const subject = field ? `\`${field.replace(/^\./, "")}\`` : "the file";
  return refuse((nearest as number[] | undefined)?.[0] ?? 0, explain(subject, issue, document.hasIn(path)));
}

function explain(subject: string, issue: z.core.$ZodIssue, present: boolean): string {
  if (issue.code === "unrecognized_keys") {
    const known = issue.path.length <= 2 ? KEYS[String(issue.path[0] ?? "")] : undefined;
    return `${subject} is not a setting. Remove it${known ? `, or use one of ${known.join(", ")}` : ""}.`;
  }
  if (issue.code === "invalid_type" && issue.message.startsWith("Invalid input")) {
    return present
      ? `${subject} must be ${TYPES[issue.expected] ?? issue.expected}.`
      : `${subject} is missing. Add it.`;
  }
  return `${subject}: ${issue.message.replace(/^./, (letter) => letter.toLowerCase()).replace(/\.$/, "")}.`;
}
