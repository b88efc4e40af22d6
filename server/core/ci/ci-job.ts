import { parse as parseYaml } from "yaml";
import type { Variables } from "@/server/core/ecosystems/ecosystem";
import { asObject, readObject } from "@/server/core/ecosystems/read-config";

/** The files of a commit. Only those that `informsCi` picks need a text. */
export interface CiFiles {
  paths: string[];
  read(path: string): string | undefined;
}

/** A job that runs on Linux for an ordinary change, with one set of its matrix's values. */
export interface CiJob {
  /** The path of its file. */
  workflow: string;
  name: string;
  image: string | null;
  services: CiService[];
  steps: CiStep[];
  /** Set where its steps cannot be read: what stands in their place, and why. */
  unread?: { source: string; reason: string };
}

export interface CiService {
  /** The names by which the job reaches it. */
  hosts: string[];
  image: string;
  env: Variables;
  /** As in `5433:5432`. */
  ports?: string[];
}

export interface CiStep {
  /** Shell. Empty for an action. */
  run: string;
  /** The action's name without its version, and that version. */
  action: { name: string; version: string; inputs: Variables } | null;
  /** From the repository's root. */
  folder: string;
  env: Variables;
  needsSecret: boolean;
  /** CI passes even if the step fails. */
  mayFail: boolean;
}

/** Stand for a value that only the forge knows. They read as shell variables, so no text with a `$` is trusted. */
export const UNKNOWN_VALUE = `\${CI_UNKNOWN}`;
export const SECRET_VALUE = `\${CI_SECRET}`;

export const MAX_FILE_LENGTH = 500_000;
export const MAX_JOBS = 400;
export const MAX_STEPS = 200;
export const MAX_COMBINATIONS = 64;
/** How deeply workflows, actions, recipes and scripts may call each other. */
export const MAX_NESTING = 6;

/** Without the byte order mark and carriage returns that an editor may have added. A huge file counts as missing. */
export function readPlainText({ read }: CiFiles, path: string): string | undefined {
  const text = read(path);
  return text && text.length <= MAX_FILE_LENGTH ? text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n") : undefined;
}

/** Every value is read as text, so that the version `3.10` keeps its zero. */
export function readYaml(files: CiFiles, path: string): Record<string, unknown> {
  const reference = {
    tag: "!reference",
    collection: "seq" as const,
    resolve: (keys: { toJSON(): unknown }) => ({ "!reference": keys.toJSON() }),
  };
  const options = {
    schema: "failsafe",
    merge: true,
    uniqueKeys: false,
    logLevel: "error",
    maxAliasCount: 2_000,
  } as const;
  return readObject(readPlainText(files, path), (text) => parseYaml(text, { ...options, customTags: [reference] }));
}

export function asText(value: unknown): string {
  return typeof value === "string" ? value : "";
}

/** A list, where a file may give one item without it. */
export function asList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : value === undefined || value === null || value === "" ? [] : [value];
}

export function mapTexts(table: unknown, change: (text: string) => string = (text) => text): Variables {
  const entries = Object.entries(asObject(table));
  return Object.fromEntries(
    entries.flatMap(([key, value]) => (typeof value === "string" ? [[key, change(value)]] : [])),
  );
}

/** Each way to take one value for every key, up to a limit. */
export function combinationsOf(lists: Record<string, unknown>): Record<string, unknown>[] {
  return Object.entries(lists).reduce<Record<string, unknown>[]>(
    (found, [key, values]) =>
      found
        .flatMap((each) =>
          asList(values)
            .slice(0, MAX_COMBINATIONS)
            .map((value) => ({ ...each, [key]: value })),
        )
        .slice(0, MAX_COMBINATIONS * 4),
    [{}],
  );
}

const DELIVERS =
  /(^|[^a-z])(deploy\w*|publish\w*|release\w*|cd|pages|mirror|stale|label\w*|bump|nightly|codeql|bench\w*|fuzz\w*|dependabot|auto-?merge)($|[^a-z])/i;

/** Whether a job's or a workflow's name says that it does something other than check a change. */
export function isNamedForOtherWork(name: string): boolean {
  return DELIVERS.test(name) && !/(^|[^a-z])(tests?|ci)($|[^a-z])/i.test(name);
}

export function unreadJob(workflow: string, name: string, unread: CiJob["unread"]): CiJob {
  return { workflow, name, image: null, services: [], steps: [], unread };
}

/** A job that stands for a file which has settings, but none that can be read. */
export function jobIfMalformed(files: CiFiles, path: string, read: Record<string, unknown>): CiJob[] {
  const isMalformed =
    Object.keys(read).length === 0 && /^[ \t]*[^\s#-]/m.test(files.read(path)?.slice(0, MAX_FILE_LENGTH) ?? "");
  const reason = "The file is not valid YAML, or is too large, so its checks are unknown.";
  return isMalformed ? [unreadJob(path, "all jobs", { source: path, reason })] : [];
}
