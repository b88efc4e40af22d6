import { execFile } from "node:child_process";
import { chmodSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { mkdir, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";

/** Null deletes the file. */
export type Files = Record<string, string | Buffer | null | { symlink: string } | { executable: string }>;

let root: string | undefined;

/** A new folder that other users may enter, as sandboxes must. It is removed when the process exits. */
export function tempDir(): string {
  if (!root) {
    const made = realpathSync(mkdtempSync(join(tmpdir(), "millwright-test-")));
    chmodSync(made, 0o755);
    process.once("exit", () => rmSync(made, { recursive: true, force: true }));
    // Vitest ends its workers with this signal, which skips the exit handlers.
    process.once("SIGTERM", () => process.exit(143));
    root = made;
  }
  const dir = mkdtempSync(join(root, "dir-"));
  chmodSync(dir, 0o755);
  return dir;
}

/** Plain git as a user would run it, hooks and all, but without this machine's own settings. */
export async function git(dir: string, ...args: string[]): Promise<string> {
  const settings = ["user.name=Ada Tester", "user.email=ada@example.com", "safe.directory=*", "gc.auto=0"];
  const { stdout } = await promisify(execFile)("git", [...settings.flatMap((each) => ["-c", each]), ...args], {
    cwd: dir,
    env: { NODE_ENV: "test", PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1", GIT_TERMINAL_PROMPT: "0" },
    maxBuffer: 256 * 1024 * 1024,
  });
  return stdout.trimEnd();
}

export async function writeFiles(dir: string, files: Files): Promise<void> {
  for (const [path, content] of Object.entries(files)) {
    const file = join(dir, path);
    await rm(file, { recursive: true, force: true });
    if (content === null) continue;
    await mkdir(dirname(file), { recursive: true });
    if (typeof content === "string" || Buffer.isBuffer(content)) await writeFile(file, content);
    else if ("symlink" in content) await symlink(content.symlink, file);
    else await writeFile(file, content.executable, { mode: 0o755 });
  }
}

/** Writes the files, commits everything in the folder and returns the commit. */
export async function commitFiles(dir: string, files: Files, message = "Change files"): Promise<string> {
  await writeFiles(dir, files);
  await git(dir, "add", "--all");
  await git(dir, "commit", "--quiet", "--allow-empty", "--message", message);
  return git(dir, "rev-parse", "HEAD");
}

/** A temporary repository with a checkout. With no files it has no commit. */
export async function makeRepo(files: Files, { branch = "main" }: { branch?: string } = {}): Promise<string> {
  const dir = tempDir();
  await git(dir, "init", "--quiet", "--template=", `--initial-branch=${branch}`);
  if (Object.keys(files).length > 0) await commitFiles(dir, files, "Start");
  return dir;
}
