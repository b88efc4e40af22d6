import { isSame } from "@/server/core/edit/plain-values";
import type { RepoSettings } from "./repo-settings";
import {
  changedKeys,
  changedParts,
  type EditableKey,
  type EditableSettings,
  type SettingsChange,
  type SettingsPart,
  someParts,
  withChange,
} from "./settings-change";

/** What `millwright.yml` itself says. A key that it leaves out is missing. */
export type InFile = Partial<EditableSettings>;

/** What a signature leaves to the project's later runs. */
export interface SignedChange {
  change: SettingsChange;
  inFile: InFile;
  /** The project had no gates, so these are all of them, and none is proposed beside them. */
  isWhole: boolean;
  /** The gates that had not passed on the base, and may need that run's work. */
  unproven: string[];
}

export interface EarlierRun {
  id: string;
  title: string;
  ended: "merged" | "cancelled" | "compared" | null;
  keeps: SignedChange | null;
  /** What its own survey found the file to have overruled. */
  overruled: KeptSettings["overruled"];
}

export interface KeptSettings {
  /** The run whose signature each part comes from. */
  from: Partial<Record<SettingsPart, { id: string; title: string }>>;
  /** Gates that may need the work of a run that has not merged. They are left out where they fail on the base. */
  unproven: string[];
  /** What the file has changed since it was signed. It stays void, even if the file is changed back. */
  overruled: { runId: string; key: EditableKey }[];
}

/**
 * The repository's settings under what earlier runs signed, oldest signature first. Each key holds only
 * while the file says of it what it said then, so the later word wins.
 */
export function withKeptSettings(
  found: { settings: RepoSettings; inFile: InFile },
  earlier: EarlierRun[],
): { settings: RepoSettings; kept: KeptSettings } {
  let { settings } = found;
  const kept: KeptSettings = { from: {}, unproven: [], overruled: [] };
  const known = earlier.flatMap(({ overruled }) => overruled);
  for (const { id, title, ended, keeps } of earlier) {
    if (!keeps || (ended === "cancelled" && keeps.unproven.length > 0)) continue;
    const live = changedKeys(keeps.change).filter((key) => !known.some((each) => isSame(each, { runId: id, key })));
    const holding = live.filter((key) => isSame(keeps.inFile[key], found.inFile[key]));
    kept.overruled.push(...live.filter((key) => !holding.includes(key)).map((key) => ({ runId: id, key })));
    const change = someParts(keeps.change, (part) => holding.some((key) => key === part.replace(/^gate:.*/s, "gates")));
    const gates = settings.gates.filter(({ name }) => !(keeps.isWhole && change.gates) || kept.from[`gate:${name}`]);
    settings = withChange({ ...settings, gates }, change);
    for (const part of changedParts(change)) kept.from[part] = { id, title };
    const names = (change.gates ?? []).map(({ name }) => name);
    kept.unproven = [
      ...kept.unproven.filter((name) => !names.includes(name)),
      ...names.filter((name) => ended !== "merged" && keeps.unproven.includes(name)),
    ];
  }
  return { settings, kept };
}
