import type { WantedVersions } from "./driver";

/** How many parts of a version decide whether code written for it runs. */
const SIGNIFICANT_PARTS = { node: 1, python: 2 };

export function isVersion(installed: string, wanted: string): boolean {
  return `${installed}.`.startsWith(`${wanted}.`);
}

/** The first installed version that is the wanted one, or else the first of the same release line. */
export function closestVersion(tool: keyof WantedVersions, wanted: string, installed: string[]): string | undefined {
  const line = wanted.split(".").slice(0, SIGNIFICANT_PARTS[tool]).join(".");
  return (
    installed.find((version) => isVersion(version, wanted)) ?? installed.find((version) => isVersion(version, line))
  );
}
