import type { RepoSettings } from "./repo-settings";
import {
  changeBetween,
  type EditableSettings,
  SETUP_KEYS,
  type SettingsChange,
  type SetupKey,
} from "./settings-change";

/** A key's value as lines of text. There is none for an empty value. */
export function setupLines(settings: Partial<Pick<RepoSettings, SetupKey>>, key: SetupKey): string[] {
  const value = settings[key] ?? "";
  if (typeof value === "string") return value ? [value] : [];
  if (!Array.isArray(value)) return Object.entries(value).map(([name, text]) => `${name}=${text}`);
  return value.map((each) => (typeof each === "string" ? each : JSON.stringify(each)));
}

/** A fact a line, so that two sets of settings can be compared. */
export function changeLines(change: SettingsChange): string[] {
  const { gates = [], withoutGates = [], preview } = change;
  const others = (rest: object): string => (Object.keys(rest).length > 0 ? ` ${JSON.stringify(rest)}` : "");
  return [
    ...SETUP_KEYS.filter((key) => change[key] !== undefined).flatMap((key) => {
      const lines = setupLines(change, key);
      return (lines.length > 0 ? lines : ["none"]).map((line) => `${key}: ${line}`);
    }),
    ...gates.map(({ name, run = "", ...rest }) => `gate ${name}: ${run}${others(rest)}`),
    ...withoutGates.map((name) => `gate ${name}: taken out`),
    ...(preview === undefined ? [] : [`preview: ${preview ? `${preview.run} (port ${preview.port})` : "none"}`]),
  ];
}

export function settingsLines(settings: EditableSettings): string[] {
  return changeLines(changeBetween({ gates: [] }, settings));
}
