const AFTER_RELEASE = /^(post|sp|r(?!c)|final|ga|release|jre|android|incompatible)/i;

function splitVersion(version: string): { numbers: number[]; suffix: string } {
  const [, numbers = "", suffix = ""] = /^v?(\d+(?:\.\d+)*)?[-._]?([^+]*)/.exec(version) ?? [];
  return { numbers: numbers.split(".").map(Number), suffix };
}

/** Whether it leads up to a release, as `2.0.0-beta.1`, `2.0rc1` and `2.0-M1` do. */
export function isPrerelease(version: string): boolean {
  const { suffix } = splitVersion(version);
  return suffix !== "" && !AFTER_RELEASE.test(suffix);
}

/** Oldest first. The registries' schemes agree on the numbers, and on a prerelease coming before its release. */
export function compareVersions(a: string, b: string): number {
  const [x, y] = [splitVersion(a), splitVersion(b)];
  for (let at = 0; at < Math.max(x.numbers.length, y.numbers.length); at++) {
    const difference = (x.numbers[at] ?? 0) - (y.numbers[at] ?? 0);
    if (difference !== 0) return difference;
  }
  return Number(isPrerelease(b)) - Number(isPrerelease(a)) || x.suffix.localeCompare(y.suffix, "en", { numeric: true });
}
