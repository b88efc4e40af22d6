import picomatch from "picomatch";
import { findCredentials } from "@/server/core/credentials";
import type { FileChange } from "@/server/core/file-change";
import type { Defect } from "@/server/core/finding";
import {
  conflictOffsets,
  deliberateConflicts,
  diffSize,
  isHarmless,
  lineAt,
  saysGenerated,
} from "@/server/core/proof/scan-text";
import type { RepoSettings } from "@/server/core/repo-settings";
import type { Repository } from "@/workers/git/repository";
import { readTexts } from "./read-texts";

const MAX_SECRETS_PER_FILE = 5;

/** Reads whole files rather than a diff, which can be cut short, and the base only if something turns up. */
export async function scanChange(options: {
  repository: Repository;
  settings: RepoSettings;
  base: string;
  commit: string;
  changes: FileChange[];
  /** The project's secret variables, by name. Nothing in the repository can allow these. */
  secrets?: Record<string, string>;
}): Promise<Defect[]> {
  const { repository, settings, base, commit, changes } = options;
  const { allowPaths, allowValues } = settings.secretScan;
  const isAllowed = picomatch(allowPaths, { dot: true });
  const texts = await readTexts(
    repository,
    commit,
    changes.filter(({ added }) => added > 0).map(({ path }) => path),
  );
  let before: Promise<Map<string, string>> | undefined;
  const oldTexts = (): Promise<Map<string, string>> => {
    before ??= readTexts(
      repository,
      base,
      changes.filter(({ status }) => status !== "added").map(({ path }) => path),
    );
    return before;
  };

  const defects: Defect[] = [];
  for (const [file, text] of texts) {
    for (const [name, value] of Object.entries(options.secrets ?? {})) {
      if (!text.includes(value) || [...(await oldTexts()).values()].some((old) => old.includes(value))) continue;
      const line = lineAt(text, text.indexOf(value));
      const summary = `${file}, line ${line}, holds the value of the secret variable ${name}. Read it from the environment instead.`;
      defects.push({ severity: "S1", rule: "secret", file, line, summary });
    }
    let secrets = 0;
    for (const { start, end, kind } of isAllowed(file) ? [] : findCredentials(text)) {
      const secret = text.slice(start, end);
      if (allowValues.includes(secret) || isHarmless(text, { start, end, kind })) continue;
      if ([...(await oldTexts()).values()].some((old) => old.includes(secret))) continue;
      const line = lineAt(text, start);
      const summary = `${file}, line ${line}, adds what looks like a secret (${kind}). Remove it; if it is a dummy, list it under \`secretScan\` in millwright.yml.`;
      defects.push({ severity: "S1", rule: "secret", file, line, summary });
      if (++secrets === MAX_SECRETS_PER_FILE) break;
    }
    const conflicts = conflictOffsets(text);
    if (conflicts.length > 0 && conflicts.length > deliberateConflicts((await oldTexts()).get(file) ?? "")) {
      const line = lineAt(text, conflicts[0] as number);
      const summary = `${file} still holds conflict markers, from line ${line}. Settle the conflict and remove them.`;
      defects.push({ severity: "S2", rule: "conflict-markers", file, line, summary });
    }
  }

  const size = diffSize(changes, new Set([...texts].filter(([, text]) => saysGenerated(text)).map(([path]) => path)));
  const limit = settings.limits.diffLines;
  if (size > limit) {
    defects.push({
      severity: "S4",
      rule: "diff-size",
      summary: `The change is ${size} lines, over the limit of ${limit}.`,
    });
  }
  return defects;
}
