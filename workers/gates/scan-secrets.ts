import picomatch from "picomatch";
import { isHarmless, lineAt } from "@/server/core/changes/scan-text";
import type { Defect } from "@/server/core/run/findings/defect";
import { findCredentials } from "@/server/core/secrets/credentials";
import { findSecrets } from "@/server/core/secrets/find-secrets";
import { REDACTED } from "@/server/core/secrets/marks";
import type { RepoSettings } from "@/server/core/settings/repo-settings";

const MAX_SECRETS_PER_FILE = 5;
const SECRET_MARK = /\[redacted:[ms][0-9a-f]{11}\]/g;

interface ScannedFile {
  file: string;
  text: string;
  /** In a binary file, bytes that are not text can have the shape of a password by chance. */
  isBinary: boolean;
}

/** The code before the change. It is read only when something turns up. */
export interface CodeBefore {
  textOf(file: string): Promise<string>;
  /** The files that hold one of the texts. */
  holding(texts: string[]): Promise<string[]>;
}

async function isNew(before: CodeBefore, text: string): Promise<boolean> {
  return (await before.holding([text])).length === 0;
}

/** `variables` are the project's secret variables, by name. The `secretScan` settings cannot allow their values. */
export async function addedSecrets(
  { file, text, isBinary }: ScannedFile,
  options: { before: CodeBefore; settings: RepoSettings; variables: Record<string, string> },
): Promise<Defect[]> {
  const { before, settings, variables } = options;
  const { allowPaths, allowValues } = settings.secretScan;
  const defects: Defect[] = [];
  const add = (offset: number, problem: string): void => {
    const line = lineAt(text, offset);
    defects.push({ severity: "S1", rule: "secret", file, line, summary: `${file}, line ${line}, ${problem}` });
  };
  for (const [name, value] of Object.entries(variables))
    if (text.includes(value) && (await isNew(before, value)))
      add(text.indexOf(value), `holds the value of the secret variable ${name}. Read it from the environment instead.`);
  const limit = defects.length + MAX_SECRETS_PER_FILE;
  for (const { start, end, kind } of picomatch(allowPaths, { dot: true })(file) ? [] : findCredentials(text)) {
    const secret = text.slice(start, end);
    if (allowValues.includes(secret) || isHarmless(text, { start, end, kind })) continue;
    if ((isBinary && /[^\s!-~]/.test(secret)) || !(await isNew(before, secret))) continue;
    add(
      start,
      `adds what looks like a secret (${kind}). Remove it; if it is a dummy, list it under \`secretScan\` in millwright.yml.`,
    );
    if (defects.length === limit) break;
  }
  return defects;
}

/** The offset of a line that has REDACTED for a secret, as copied from a purged conversation or one of 0.1.0; or -1. */
async function wordForSecret({ file, text }: ScannedFile, before: CodeBefore, secrets: string[]): Promise<number> {
  if (!text.includes(REDACTED)) return -1;
  const old = await before.textOf(file);
  const added = text.split("\n").filter((line) => line.includes(REDACTED) && !old.includes(line));
  if (added.length === 0) return -1;
  const oldLines = new Set(
    (await before.holding(secrets)).flatMap((each) => each.split("\n").map((line) => line.trim())),
  );
  const count = (each: string): number => findSecrets(each, secrets, { pieces: false }).length;
  const line =
    added.find((each) => secrets.some((secret) => oldLines.has(each.trim().replaceAll(REDACTED, () => secret)))) ??
    (count(text) < count(old) ? added[0] : undefined);
  return line === undefined ? -1 : text.indexOf(line);
}

/** A mark that the factory could not turn back into what it stands for. `secrets` are hidden from agents. */
export async function leftMarks(scanned: ScannedFile, before: CodeBefore, secrets: string[]): Promise<Defect[]> {
  const { file, text } = scanned;
  let offset = await wordForSecret(scanned, before, secrets);
  for (const { 0: mark, index } of text.matchAll(SECRET_MARK))
    if (offset === -1 && (await isNew(before, mark))) offset = index;
  if (offset === -1) return [];
  const line = lineAt(text, offset);
  const summary = `${file}, line ${line}, holds the mark that hides a secret from you, in place of a value.`;
  const detail =
    "To keep the value, print its variable or read a file that has it, and write the mark that you see there: it is " +
    "turned back into the value. Otherwise read the value from the environment, or use another placeholder.";
  return [{ severity: "S2", rule: "redaction-mark", file, line, summary, detail }];
}
