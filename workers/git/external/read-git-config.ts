import { LRUCache } from "lru-cache";
import { readFiles } from "../read-objects";
import { runGit } from "../run-git";

const MAX_BYTES = 1_000_000;

const parsed = new LRUCache<string, Map<string, string>>({
  max: 200,
  async fetchMethod(text) {
    const args = ["config", "--no-includes", "--file", "-", "--null", "--list"];
    const { stdout } = await runGit({ args, input: text, allow: [128] });
    const entries = String(stdout).matchAll(/([^\n\0]+)\n([^\0]*)\0/g);
    return new Map(Array.from(entries, ([, key = "", value = ""]) => [key, value]));
  },
});

/** A committed file in git's config format, as data: nothing in it takes effect. Of a broken one, the lines before the fault. */
export async function readGitConfig(gitDir: string, commit: string, path: string): Promise<Map<string, string>> {
  const bytes = (await readFiles(gitDir, commit, [path])).get(path);
  return bytes?.length && bytes.length <= MAX_BYTES ? parsed.forceFetch(new TextDecoder().decode(bytes)) : new Map();
}
