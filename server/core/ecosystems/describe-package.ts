import { MillwrightError } from "@/server/core/errors";
import { listFirst, shorten } from "@/server/core/text/format";
import { DOCUMENTS, type PackageDocument, type PublishedPackage, type PublishedVersion } from "./package-index";
import { compareVersions, isPrerelease } from "./versions";

const MAX_FACT = 1_500;
const MAX_LISTED = 12;

function newestFirst({ versions }: PublishedPackage): PublishedVersion[] {
  return versions.toSorted((a, b) => compareVersions(b.version, a.version));
}

function bestOf(versions: PublishedVersion[]): PublishedVersion | undefined {
  const releases = versions.filter(({ version }) => !isPrerelease(version));
  return releases.find(({ withdrawn }) => !withdrawn) ?? releases[0] ?? versions[0];
}

/** `wanted` is a version, a tag, or the start of a version, as in `2` or `2.1.x`. */
export function chooseVersion(name: string, published: PublishedPackage, wanted = "latest"): PublishedVersion {
  const bare = (version: string): string => version.replace(/^[=v]+(?=\d)|\.[x*]$/g, "");
  const asked = bare(Object.hasOwn(published.tags, wanted) ? String(published.tags[wanted]) : wanted);
  const all = newestFirst(published);
  const starting = all.filter(({ version }) => asked === "latest" || bare(version).startsWith(`${asked}.`));
  const chosen = all.find(({ version }) => bare(version) === asked) ?? bestOf(starting);
  if (chosen) return chosen;
  const newest = listFirst(
    all.map(({ version }) => shorten(version, 50)),
    MAX_LISTED,
  );
  const advice = `Give a version, a tag, or a version's first numbers. The newest are: ${newest || "none"}.`;
  throw new MillwrightError("not-found", `${name} has no version ${wanted}. ${advice}`);
}

/** A registry's words stay on their own line, and within a length. */
function oneLine(text: unknown, max: number): string {
  return shorten(String(text).replace(/\s+/g, " ").trim(), max);
}

function withNeeds({ version, needs, withdrawn }: PublishedVersion): string {
  const remarks = [needs, withdrawn].filter(Boolean).join("; ");
  return oneLine(remarks ? `${version} (${remarks})` : version, 200);
}

/** The best of each major version, which before 1.0 is each minor one, since that is where code breaks. */
function newestOfEachMajor(published: PublishedPackage): PublishedVersion[] {
  const majors = new Map<string, PublishedVersion[]>();
  for (const each of newestFirst(published)) {
    const major = /^v?(0\.\d+|\d+)/.exec(each.version)?.[1] ?? "";
    majors
      .set(major, majors.get(major) ?? [])
      .get(major)
      ?.push(each);
  }
  return [...majors.values()].flatMap((versions) => bestOf(versions) ?? []);
}

export function describeRelease(
  name: string,
  published: PublishedPackage,
  { version, needs, withdrawn }: PublishedVersion,
  facts: Record<string, unknown> = {},
): string {
  const tags = Object.entries(published.tags).map(([tag, tagged]) => `${tag} ${tagged}`);
  const all = {
    Warning: withdrawn,
    ...facts,
    Needs: needs || facts.Needs || "no version of its language or runtime is stated",
    Tags: listFirst(
      tags.toSorted((a, b) => Number(b.startsWith("latest ")) - Number(a.startsWith("latest "))),
      MAX_LISTED,
    ),
    "Newest of each major version": listFirst(newestOfEachMajor(published).map(withNeeds), MAX_LISTED),
  };
  const lines = Object.entries(all).flatMap(([title, fact]) => (fact ? `${title}: ${oneLine(fact, MAX_FACT)}` : []));
  return [`${name} ${oneLine(version, 100)}, from ${new URL(published.source).host}`, ...lines].join("\n");
}

export function describeVersions(published: PublishedPackage): string {
  return newestFirst(published).map(withNeeds).join("\n");
}

/** Its files, each under its name. A guide to upgrading comes first, since it is the shorter. */
export function documentIn(files: Map<string, string> | undefined, document: PackageDocument): string {
  const rank = (path: string): number => (/upgrad|migrat/i.test(path) ? 0 : path.split("/").length);
  const found = [...(files ?? [])]
    .filter(([path]) => DOCUMENTS[document].test(path))
    .sort(([a], [b]) => rank(a) - rank(b));
  return found.map(([path, text]) => `==> ${path} <==\n${text.trim()}`).join("\n\n");
}
