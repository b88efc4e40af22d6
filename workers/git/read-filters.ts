import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runGit } from "./run-git";

/**
 * The `filter` attribute of those paths that have one. `files` is a commit's listing. Git before 2.40 reads attributes
 * from an index only, so it is given one that holds just the .gitattributes files.
 */
export async function readFilters(
  gitDir: string,
  files: ReadonlyMap<string, string>,
  paths: readonly string[],
): Promise<Map<string, string>> {
  const sources = [...files.keys()].filter((path) => /(^|\/)\.gitattributes$/.test(path));
  if (sources.length === 0 || paths.length === 0) return new Map();
  const folder = await mkdtemp(join(tmpdir(), "millwright-attributes-"));
  try {
    const place = { gitDir, env: { GIT_INDEX_FILE: join(folder, "index") } };
    const entries = Buffer.from(sources.map((path) => `${files.get(path)}\t${path}\0`).join(""), "latin1");
    await runGit({ ...place, args: ["update-index", "-z", "--index-info"], input: entries });
    const input = paths.map((path) => `${path}\0`).join("");
    const { stdout } = await runGit({ ...place, args: ["check-attr", "--cached", "-z", "--stdin", "filter"], input });
    const answers = Array.from(String(stdout).matchAll(/([^\0]+)\0filter\0([^\0]*)\0/g));
    return new Map(answers.flatMap(([, path = "", value = ""]) => (isNamed(value) ? [[path, value]] : [])));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Whether `git check-attr` gave an attribute a value. */
export function isNamed(value: string): boolean {
  return !["", "set", "unset", "unspecified"].includes(value);
}
