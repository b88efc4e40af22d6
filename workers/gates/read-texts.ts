import type { Repository } from "@/workers/git/repository";

export async function readTexts(repository: Repository, commit: string, paths: string[]): Promise<Map<string, string>> {
  if (paths.length === 0) return new Map();
  const decoder = new TextDecoder();
  const files = await repository.readFiles(commit, paths);
  return new Map([...files].map(([path, bytes]) => [path, decoder.decode(bytes)]));
}
