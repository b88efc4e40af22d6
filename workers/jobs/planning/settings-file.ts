import type { InFile } from "@/server/core/settings/kept-settings";
import { parseSettings } from "@/server/core/settings/parse-settings";
import { isSettingsFile, SETTINGS_FILE } from "@/server/core/settings/repo-settings";
import { EDITABLE_KEYS, type SettingsChange } from "@/server/core/settings/settings-change";
import { writeSettings } from "@/server/core/settings/write-settings";
import type { Repository } from "@/workers/git/repository";

async function readSettingsFile(repository: Repository, commit: string): Promise<{ file: string; text: string }> {
  const file = (await repository.listFiles(commit)).find(isSettingsFile) ?? SETTINGS_FILE;
  return { file, text: (await repository.readFiles(commit, [file])).get(file)?.toString() ?? "" };
}

export async function readInFile(repository: Repository, commit: string): Promise<InFile> {
  const { settings, declared } = parseSettings(await readSettingsFile(repository, commit));
  const said = { ...settings, setup: settings.setup?.trim() };
  return Object.fromEntries(EDITABLE_KEYS.filter((key) => declared.includes(key)).map((key) => [key, said[key]]));
}

/** A commit on `base` whose settings file has the change. */
export async function commitSettingsFile(
  repository: Repository,
  { base, change, at }: { base: string; change: SettingsChange; at: number },
): Promise<string> {
  const [{ file, text }, tree] = await Promise.all([readSettingsFile(repository, base), repository.treeOf(base)]);
  const empty = await repository.commit({ tree, parents: [base], message: `Write ${file}\n`, at });
  return repository.amend(empty, new Map([[file, Buffer.from(writeSettings(text, change))]]));
}
