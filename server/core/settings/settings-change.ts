import { z } from "zod";
import { isSame } from "@/server/core/edit/plain-values";
import {
  type Gate,
  gateSchema,
  MAX_GATES,
  previewSchema,
  type RepoSettings,
  repoSettingsSchema,
} from "./repo-settings";
import { serviceSchema } from "./service";

/** What is done or provided before any gate runs. A change replaces each of these whole. */
export const SETUP_KEYS = ["setup", "prepare", "packages", "env", "services"] as const;
export type SetupKey = (typeof SETUP_KEYS)[number];
export const EDITABLE_KEYS = [...SETUP_KEYS, "gates", "preview"] as const;
export type EditableKey = (typeof EDITABLE_KEYS)[number];

/** The settings that a plan can change. */
export type EditableSettings = Pick<RepoSettings, "gates"> & Partial<Pick<RepoSettings, SetupKey | "preview">>;

const NONE = { setup: "", prepare: "", packages: [], env: {}, services: [] };
const MAX_VARIABLES = 200;

const variablesSchema = z
  .record(z.string(), z.coerce.string().max(10_000))
  .refine((env) => Object.keys(env).length <= MAX_VARIABLES, `give at most ${MAX_VARIABLES} variables`)
  .refine(
    (env) => Object.entries(env).every(([name, value]) => /^[^=\s\0]{1,200}$/.test(name) && !value.includes("\0")),
    "give each variable a name without spaces or =, such as TZ",
  );

/** Laid over some settings. Whatever it does not name stays as it is. */
export const settingsChangeSchema = z.object({
  setup: z
    .string()
    .trim()
    .max(10_000)
    .optional()
    .describe("Only where the project has none: the command that installs dependencies"),
  prepare: z.string().trim().max(10_000).optional().describe("Runs on every checkout, without network"),
  packages: repoSettingsSchema.shape.packages.describe("The whole list of conda-forge packages, such as ruby=3.3"),
  env: variablesSchema.optional().describe("All the variables of set-up and gates"),
  services: z.array(serviceSchema).max(16).optional().describe("The whole list: postgres, redis or commands"),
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

/** A gate replaces the one of its name, in its place. An empty value and a null `preview` stand for none. */
export function withChange<Settings extends EditableSettings>(settings: Settings, change: SettingsChange): Settings {
  const given = SETUP_KEYS.flatMap((key) => (change[key] === undefined ? [] : [[key, change[key]]]));
  const { setup, prepare, packages, preview: _, ...rest }: Settings = { ...settings, ...Object.fromEntries(given) };
  const { preview = settings.preview, gates = [], withoutGates = [] } = change;
  const staying = settings.gates.filter(({ name }) => !withoutGates.includes(name));
  const byName = new Map([...staying, ...gates].map((gate) => [gate.name, gate]));
  return {
    ...rest,
    ...(setup && { setup }),
    ...(prepare && { prepare }),
    ...(packages?.length && { packages }),
    ...(preview && { preview }),
    gates: [...byName.values()],
  } as Settings;
}

export function gateNamed({ gates }: { gates?: Gate[] }, name: string): Gate | undefined {
  return gates?.find((gate) => gate.name === name);
}

/** The least that turns one into the other. It has no keys where they are the same. */
export function changeBetween(from: EditableSettings, to: EditableSettings): SettingsChange {
  const gates = to.gates.filter((gate) => !isSame(gate, gateNamed(from, gate.name)));
  const withoutGates = from.gates.map(({ name }) => name).filter((name) => !gateNamed(to, name));
  const replaced = SETUP_KEYS.filter((key) => !isSame(from[key] ?? NONE[key], to[key] ?? NONE[key]));
  return {
    ...Object.fromEntries(replaced.map((key) => [key, to[key] ?? NONE[key]])),
    ...(gates.length > 0 && { gates }),
    ...(withoutGates.length > 0 && { withoutGates }),
    ...(!isSame(from.preview, to.preview) && { preview: to.preview ?? null }),
  };
}

export function changedKeys(change: SettingsChange): EditableKey[] {
  const values = { ...change, gates: change.gates ?? change.withoutGates };
  return EDITABLE_KEYS.filter((key) => values[key] !== undefined);
}

export function areAlike(a: EditableSettings, b: EditableSettings): boolean {
  return changedKeys(changeBetween(a, b)).length === 0;
}

/** One gate, or any other key. */
export type SettingsPart = SetupKey | "preview" | `gate:${string}`;

export function changedParts(change: SettingsChange): SettingsPart[] {
  const names = [...(change.gates ?? []).map(({ name }) => name), ...(change.withoutGates ?? [])];
  return [...changedKeys(change).filter((key) => key !== "gates"), ...names.map((name) => `gate:${name}` as const)];
}

export function partsOf(settings: EditableSettings): SettingsPart[] {
  return changedParts(changeBetween({ gates: [] }, settings));
}

/** The change without the parts that `keeps` turns down. */
export function someParts(change: SettingsChange, keeps: (part: SettingsPart) => boolean): SettingsChange {
  const gates = change.gates?.filter(({ name }) => keeps(`gate:${name}`));
  const withoutGates = change.withoutGates?.filter((name) => keeps(`gate:${name}`));
  const keys = changedKeys(change).filter((key) => key !== "gates" && keeps(key));
  return {
    ...Object.fromEntries(keys.map((key) => [key, change[key]])),
    ...(gates?.length && { gates }),
    ...(withoutGates?.length && { withoutGates }),
  };
}

const PART_NAMES: Partial<Record<SettingsPart, string>> = {
  setup: "the set-up",
  prepare: "the prepare step",
  packages: "the packages",
  env: "the variables",
  services: "the services",
  preview: "the preview",
};

export function describePart(part: SettingsPart): string {
  return PART_NAMES[part] ?? `the gate "${part.slice("gate:".length)}"`;
}
