import { coerce, satisfies } from "semver";
import { ECOSYSTEMS } from "@/server/core/ecosystems";
import type { PinRules, VersionRequest } from "@/server/core/ecosystems/pin-rules";
import { compareVersions, isPrerelease } from "@/server/core/ecosystems/versions";

/** The toolchains whose version a repository can choose. */
export const PINNABLE = ECOSYSTEMS.flatMap(({ toolchain }) => toolchain.pins ?? []);

/** All that a repository asks of one toolchain. Its parts do not contradict each other. */
export interface WantedVersion {
  pin: VersionRequest | null;
  limits: VersionRequest[];
  /** Empty where there is a pin. */
  tested: VersionRequest[];
  /** Whether set-up fails without a release of the pin's line. */
  isRequired: boolean;
}

/** By program. A toolchain that the repository does not use has no entry. */
export type WantedVersions = Partial<Record<string, WantedVersion>>;

export function isIn(version: string, range: string): boolean {
  return satisfies(coerce(version) ?? "", range);
}

export function lineOf({ significantParts }: PinRules, version: string): string {
  return version.split(".").slice(0, significantParts).join(".");
}

/** The versions that can stand in for a pinned one. */
export function pinnedLine(tool: PinRules, { range }: VersionRequest): string {
  return /^[\d.]+$/.test(range) ? lineOf(tool, range) : range;
}

export function meetsLimits({ limits }: WantedVersion, version: string): boolean {
  return limits.every(({ range }) => isIn(version, range));
}

/** Whether the project is known to work with this version, or says nothing that speaks against it. */
export function serves(tool: PinRules, wanted: WantedVersion, version: string): boolean {
  const { pin, tested } = wanted;
  if (!meetsLimits(wanted, version)) return false;
  if (pin) return isIn(version, pinnedLine(tool, pin));
  return tested.length === 0 || tested.some(({ range }) => isIn(version, range));
}

/** The best of the machine's versions that serve. The first is its default, which stays wherever it is as good. */
export function chooseInstalled(tool: PinRules, wanted: WantedVersion, installed: string[]): string | undefined {
  const best = bestOf(tool, wanted, installed);
  return best.find((version) => version === installed[0]) ?? nearest(tool, wanted, best);
}

/** The version to install. Where none serves, the nearest within the project's limits may. */
export function chooseOffered(tool: PinRules, wanted: WantedVersion, offered: string[]): string | undefined {
  const releases = offered.filter((version) => !isPrerelease(version));
  const best = bestOf(tool, wanted, releases);
  if (best.length > 0 || wanted.isRequired) return nearest(tool, wanted, best);
  return nearest(
    tool,
    wanted,
    releases.filter((version) => meetsLimits(wanted, version)),
  );
}

function bestOf(tool: PinRules, wanted: WantedVersion, versions: string[]): string[] {
  const serving = versions.filter((version) => serves(tool, wanted, version));
  const exact = serving.filter((version) => wanted.pin && isIn(version, wanted.pin.range));
  return exact.length > 0 ? exact : serving;
}

/** The newest release of the first line at or after the one aimed at. A full pin takes the first release after it. */
function nearest(tool: PinRules, { pin }: WantedVersion, versions: string[]): string | undefined {
  const sorted = versions.toSorted(compareVersions);
  const aim = pin ? coerce(pin.range)?.version : tool.usualLine;
  const next = aim && sorted.find((version) => compareVersions(version, aim) >= 0);
  if (!next) return sorted.at(-1);
  if (pin && /^\d+\.\d+\.\d+$/.test(pin.range) && isIn(next, pinnedLine(tool, pin))) return next;
  return sorted.findLast((version) => lineOf(tool, version) === lineOf(tool, next));
}

/** The start of a sentence on why `version` is not what was asked for, such as ".nvmrc asks for Node 22". Null if it is. */
export function describeGap(tool: PinRules, wanted: WantedVersion, version: string | undefined): string | null {
  const { pin, limits, tested } = wanted;
  const isUnmet = ({ range }: VersionRequest): boolean => !version || !isIn(version, range);
  const unmet = [...(pin ? [pin] : []), ...limits].find(isUnmet);
  if (unmet) return `${unmet.source} asks for ${tool.title} ${unmet.range}`;
  if (tested[0] && tested.every(isUnmet)) {
    return `${tested[0].source} uses ${tool.title} ${[...new Set(tested.map(({ range }) => range))].join(" or ")}`;
  }
  return version ? null : `The project needs ${tool.title}`;
}
