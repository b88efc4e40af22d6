import { z } from "zod";
import { isSame } from "@/server/core/edit/plain-values";
import { type Gate, gateSchema, MAX_GATES, previewSchema, type RepoSettings } from "./repo-settings";

/** The settings that a plan can change. */
export type EditableSettings = Pick<RepoSettings, "setup" | "gates" | "preview">;
export const EDITABLE_KEYS = ["setup", "gates", "preview"] as const;
export type EditableKey = (typeof EDITABLE_KEYS)[number];

/** Laid over some settings. Whatever it does not name stays as it is. */
export const settingsChangeSchema = z.object({
  setup: z
    .string()
    .trim()
    .max(10_000)
    .optional()
    .describe("Only where the project has none: the command that installs dependencies"),
  gates: z.array(gateSchema).max(MAX_GATES).optional().describe("Gates to add to the project's, under new names"),
  withoutGates: z
    .array(z.string().max(100))
    .max(MAX_GATES)
    .optional()
    .describe("The project's gates that a person has taken out. Only a person may add to it"),
  preview: previewSchema
    .nullable()
    .optional()
    .describe("Only where the project has none: the command that starts its app for people to try, and its port"),
});
export type SettingsChange = z.infer<typeof settingsChangeSchema>;

/** A gate replaces the one of its name, in its place. An empty `setup` and a null `preview` stand for none. */
export function withChange<Settings extends EditableSettings>(settings: Settings, change: SettingsChange): Settings {
  const { setup: _setup, preview: _preview, ...rest } = settings;
  const { setup = settings.setup, preview = settings.preview, gates = [], withoutGates = [] } = change;
  const staying = settings.gates.filter(({ name }) => !withoutGates.includes(name));
  const byName = new Map([...staying, ...gates].map((gate) => [gate.name, gate]));
  return { ...rest, ...(setup && { setup }), ...(preview && { preview }), gates: [...byName.values()] } as Settings;
}

export function gateNamed({ gates }: { gates?: Gate[] }, name: string): Gate | undefined {
  return gates?.find((gate) => gate.name === name);
}

/** The least that turns one into the other. It has no keys where they are the same. */
export function changeBetween(from: EditableSettings, to: EditableSettings): SettingsChange {
  const gates = to.gates.filter((gate) => !isSame(gate, gateNamed(from, gate.name)));
  const withoutGates = from.gates.map(({ name }) => name).filter((name) => !gateNamed(to, name));
  return {
    ...((from.setup ?? "") !== (to.setup ?? "") && { setup: to.setup ?? "" }),
    ...(gates.length > 0 && { gates }),
    ...(withoutGates.length > 0 && { withoutGates }),
    ...(!isSame(from.preview, to.preview) && { preview: to.preview ?? null }),
  };
}

export function changedKeys({ setup, gates, withoutGates, preview }: SettingsChange): EditableKey[] {
  const values = { setup, gates: gates ?? withoutGates, preview };
  return EDITABLE_KEYS.filter((key) => values[key] !== undefined);
}

export function areAlike(a: EditableSettings, b: EditableSettings): boolean {
  return changedKeys(changeBetween(a, b)).length === 0;
}

/** The set-up, the preview or one gate. */
export type SettingsPart = "setup" | "preview" | `gate:${string}`;

export function changedParts(change: SettingsChange): SettingsPart[] {
  const names = [...(change.gates ?? []).map(({ name }) => name), ...(change.withoutGates ?? [])];
  return [...changedKeys(change).filter((key) => key !== "gates"), ...names.map((name) => `gate:${name}` as const)];
}

export function partsOf(settings: EditableSettings): SettingsPart[] {
  return changedParts(changeBetween({ gates: [] }, settings));
}

export function describePart(part: SettingsPart): string {
  if (part === "setup") return "the set-up";
  return part === "preview" ? "the preview" : `the gate "${part.slice("gate:".length)}"`;
}
