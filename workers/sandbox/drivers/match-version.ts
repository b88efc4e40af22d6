import { ECOSYSTEMS } from "@/server/core/ecosystems";
import type { PinRules } from "@/server/core/ecosystems/ecosystem";

/** The versions that a repository asks for, each with the file or variable that does. */
export type WantedVersions = Partial<Record<string, { version: string; source: string }>>;
export type InstalledVersions = Partial<Record<string, string>>;

/** The toolchains whose version a repository can choose. Versions are kept by `name`, which is the ecosystem's. */
export const PINNABLE = ECOSYSTEMS.flatMap(({ name, toolchain: { pins } }) => (pins ? [{ ...pins, name }] : []));

/** A command whose output `versionsIn` reads. */
export const PRINT_VERSIONS = PINNABLE.map(({ name, program }) => `echo "${name} $(${program} --version)"`).join("; ");

export function versionsIn(output: string): InstalledVersions {
  return Object.fromEntries(
    PINNABLE.map(({ name }) => [name, new RegExp(`^${name} .*?(\\d[\\d.]*)`, "m").exec(output)?.[1]]),
  );
}

export function isVersion(installed: string, wanted: string): boolean {
  return `${installed}.`.startsWith(`${wanted}.`);
}

/** The first installed version that is the wanted one, or else the first of the same release line. */
export function closestVersion(
  { significantParts }: PinRules,
  wanted: string,
  installed: string[],
): string | undefined {
  const line = wanted.split(".").slice(0, significantParts).join(".");
  return (
    installed.find((version) => isVersion(version, wanted)) ?? installed.find((version) => isVersion(version, line))
  );
}
