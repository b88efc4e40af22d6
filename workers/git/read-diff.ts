import { showBytes } from "@/server/core/text/show-bytes";
import { checkIds } from "./check-names";
import { runGit } from "./run-git";

const DEFAULT_MAX_BYTES = 16 * 1024 * 1024;
const FILE_START = "\ndiff --git ";

export async function readDiff(
  gitDir: string,
  options: { from: string; to: string; paths?: string[]; context?: number; maxBytes?: number },
): Promise<{ text: string; cut: boolean }> {
  const { from, to, paths, context = 3, maxBytes = DEFAULT_MAX_BYTES } = options;
  checkIds(from, to);
  if (paths?.length === 0) return { text: "", cut: false };
  const { stdout } = await runGit({
    gitDir,
    args: ["diff-tree", "-r", "--find-renames", `--unified=${context}`, from, to, "--", ...(paths ?? [])],
    // Reading a little further shows whether a file ends exactly at the limit.
    maxBytes: maxBytes + FILE_START.length,
  });
  if (stdout.length <= maxBytes) return { text: showBytes(stdout), cut: false };
  const end = stdout.lastIndexOf(FILE_START, Math.max(0, maxBytes - 1)) + 1;
  return { text: showBytes(stdout.subarray(0, end)), cut: true };
}
