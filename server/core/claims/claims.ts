import picomatch from "picomatch";
import type { FileChange } from "@/server/core/changes/file-change";
import { isLockfile, isManifest } from "@/server/core/ecosystems/manifests";
import type { Defect } from "@/server/core/run/findings/defect";
import { GOVERNANCE_DOCUMENTS } from "@/server/core/settings/repo-settings";
import { listFirst } from "@/server/core/text/format";

const ALWAYS_PROTECTED = [
  "millwright.{yml,yaml}",
  ...GOVERNANCE_DOCUMENTS,
  "{.github,.gitea,.forgejo}/{workflows,actions}/**",
  "{.circleci,.buildkite,.woodpecker,.gitlab,.ci}/**",
  "{.gitlab-ci,.travis,.drone,.woodpecker,.cirrus,appveyor,azure-pipelines,bitbucket-pipelines}.{yml,yaml}",
  "Jenkinsfile",
  "{,.github/,.gitea/,docs/}CODEOWNERS",
];

/** Brackets and parentheses are common in real paths, such as `app/(shop)/[id]`, so they stand for themselves. */
export function isGlob(claim: string): boolean {
  return /[*?]|\{.*,.*\}/.test(claim);
}

/** `a/b/c` gives `a` and `a/b`. */
export function foldersAbove(path: string): string[] {
  return Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index));
}

export function normaliseClaim(claim: string): string {
  return claim.replace(/^(\.\/)+/, "").replace(/(?<=.)\/+$/, "");
}

export function globMatcher(glob: string, nocase = false): (path: string) => boolean {
  return picomatch(glob.replace(/[()[\]!+@|]/g, "\\$&"), { dot: true, nocase });
}

/** A plain path covers that file, or everything in that folder. */
export function claimMatcher(claims: readonly string[], nocase = false): (path: string) => boolean {
  const fold = (text: string): string => (nocase ? text.toLowerCase() : text);
  const matchers = claims.map(normaliseClaim).map((claim) => {
    if (isGlob(claim)) return globMatcher(claim, nocase);
    return (path: string) => claim === "." || fold(path) === fold(claim) || fold(path).startsWith(`${fold(claim)}/`);
  });
  return (path) => matchers.some((matches) => matches(path));
}

/** Below the root only the exact names count, since `docs/agents.md` is an ordinary page. */
export function isFolderDocument(path: string): boolean {
  return /\/(AGENTS|CLAUDE)\.md$/.test(path);
}

/** Its patterns ignore case, as the file systems of macOS and Windows do. */
export function protectedMatcher(extra: readonly string[]): (path: string) => boolean {
  const isListed = claimMatcher([...ALWAYS_PROTECTED, ...extra.map((pattern) => pattern.replace(/^\/+/, ""))], true);
  return (path) => isListed(path) || isFolderDocument(path);
}

/** The contract checks on a commit's paths. */
export function checkClaims(options: {
  changes: readonly FileChange[];
  claims: readonly string[];
  protectedPaths: readonly string[];
  /** The files beyond its claims that the issue may change. */
  isFree?: (path: string) => boolean;
}): Defect[] {
  const { changes, claims, isFree } = options;
  const isProtected = protectedMatcher(options.protectedPaths);
  const covers = claimMatcher(claims);
  const isClaimed = (path: string): boolean => covers(path) || isFree?.(path) === true;
  const named = new Set(claims.map(normaliseClaim));
  const changesManifest = changes.some(({ path }) => isManifest(path) && isClaimed(path));
  const defects: Defect[] = [];
  const outside: string[] = [];
  for (const { path, status } of changes) {
    if (isProtected(path) && !named.has(path)) {
      const summary = `The protected file ${path} was ${status}, and the signed plan does not name it.`;
      defects.push({ severity: "S1", rule: "protected-file", file: path, summary });
    } else if (!isClaimed(path) && !(isLockfile(path) && changesManifest)) outside.push(path);
  }
  if (outside.length > 0) {
    defects.push({
      severity: "S2",
      rule: "outside-claims",
      summary: `Changed outside this issue's claims: ${listFirst(outside, 20)}.`,
      detail: `Undo those changes, or ask for a file with request_file. The claims are: ${claims.join(", ") || "none"}`,
    });
  }
  return defects.slice(0, 20);
}
