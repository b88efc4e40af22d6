// How long a workspace takes to be ready, and what its calls cost. Run with: npx tsx bench/workspace.ts
import { execFileSync } from "node:child_process";
import { commitFiles, makeRepo, tempDir } from "@/e2e/support/git-fixture";
import { repoSettingsSchema } from "@/server/core/settings/repo-settings";
import { openRepository } from "@/workers/git/open-repository";
import { checkSandbox } from "@/workers/sandbox/check-sandbox";
import { openWorkspace } from "@/workers/sandbox/workspace/open-workspace";
import type { WorkspaceOptions } from "@/workers/sandbox/workspace/workspace";
import { median, verdict } from "./support";

const ROUNDS = 21;
const READY_TARGET_MS = 200;
/** 15,000 files of 20 KB in 500 packages. */
const INSTALL_300_MB = `perl -e 'mkdir "node_modules"; for $p (1..500) { mkdir "node_modules/p$p";
  for (1..30) { open F, ">node_modules/p$p/$_.js"; print F "x" x 20972 } }'`;

async function timed<T>(samples: number[], task: () => Promise<T>): Promise<T> {
  const start = performance.now();
  const result = await task();
  samples.push(performance.now() - start);
  return result;
}

/** Each commit rewrites one file, and every hundredth has a tag. */
function addHistory(origin: string, length: number): void {
  const commits = Array.from({ length }, (_, n) => {
    const head = `commit refs/heads/main\ncommitter A <a@example.com> ${n} +0000\ndata <<.\nStep ${n}\n.\n`;
    const tag = n % 100 === 0 ? `reset refs/tags/v${n}\nfrom refs/heads/main\n` : "";
    return `${head}${n === 0 ? "from refs/heads/main^0\n" : ""}M 644 inline VERSION\ndata <<.\n${n}\n.\n${tag}`;
  });
  execFileSync("git", ["fast-import", "--quiet"], { cwd: origin, input: commits.join("") });
  execFileSync("git", ["reset", "--quiet", "--hard"], { cwd: origin });
}

/** Each round opens a commit that no workspace has had before, five files away from the shared one. */
async function measure(fileCount: number, historyLength: number, setup?: string): Promise<Record<string, number>> {
  const source = (index: number): string => `src/d${index % 400}/f${index}.js`;
  const files = Array.from({ length: fileCount }, (_, index) => [
    source(index),
    `export const n = ${index};\n`.repeat(60),
  ]);
  const origin = await makeRepo({ "package.json": "{}", ...Object.fromEntries(files) });
  addHistory(origin, historyLength);
  const repository = await openRepository({ origin });
  const sharedCommit = (await repository.fetch()).commit as string;
  const commits: string[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    commits.push(await commitFiles(origin, Object.fromEntries([1, 2, 3, 4, 5].map((n) => [source(n), `// ${round}`]))));
  }
  await repository.fetch();
  const settings = repoSettingsSchema.parse({ setup });
  const history = { branch: "main", tips: [sharedCommit], tagsAsOf: 0, base: sharedCommit, isUncommitted: true };
  const options: WorkspaceOptions = {
    repository,
    commit: sharedCommit,
    sharedCommit,
    settings,
    access: "write",
    history,
  };

  const times = { first: [], ready: [], "read-only": [], exec: [], write: [], snapshot: [], close: [] };
  const first = await timed(times.first, () => openWorkspace(options));
  if (first.setupFailure) throw new Error(first.setupFailure.output);
  await first.close();
  for (const commit of commits) {
    const workspace = await timed(times.ready, () => openWorkspace({ ...options, commit }));
    await timed(times.exec, () => workspace.exec({ command: "true", timeoutMs: 10_000 }));
    await timed(times.write, () => workspace.writeFile(source(6), commit));
    await timed(times.snapshot, () => workspace.snapshot());
    await timed(times.close, () => workspace.close());
    await (await timed(times["read-only"], () => openWorkspace({ ...options, commit, access: "read-only" }))).close();
  }
  return Object.fromEntries(Object.entries(times).map(([name, samples]) => [name, median(samples)]));
}

export async function workspace(): Promise<void> {
  process.env.MILLWRIGHT_HOME = tempDir();
  const check = await checkSandbox();
  const small = await measure(20, 10);
  const large = await measure(10_000, 20_000, INSTALL_300_MB);
  console.log(`Workspaces under ${check.driver}: milliseconds, median of ${ROUNDS}. "first" fills the caches, once.`);
  console.table({ "20 files": small, "10,000 files, 20,000 commits, 300 MB of dependencies": large });
  verdict("Workspace ready, ms", Number(large.ready), READY_TARGET_MS);
}
