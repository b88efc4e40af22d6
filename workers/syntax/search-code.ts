import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import PQueue from "p-queue";
import type { SourceRules } from "@/server/core/ecosystems/source-rules";
import { SOURCES } from "@/server/core/ecosystems/sources";
import type { Found, SyntaxQuery } from "@/server/core/syntax/query";
import { packageRoot } from "@/server/platform/paths";

const MAX_LENGTH = 4_000_000;
const TIME_LIMIT_MS = 15_000;

const queue = new PQueue({ concurrency: 1 });
let parser: ChildProcess | undefined;

/**
 * What each query finds in a text, or null if the parser gives up. The parser is native: some texts abort it and others
 * keep it busy for minutes. So it has a process of its own, which is started on first use and again after a failure.
 */
export async function searchCode(
  source: SourceRules,
  { path, text }: { path: string; text: string },
  queries: SyntaxQuery[],
): Promise<Found[][] | null> {
  if (text.length > MAX_LENGTH) return null;
  const { grammar } = source.dialect?.files.test(path) ? source.dialect : source;
  return queue.add(async () => {
    const child = parser?.connected ? parser : await startParser();
    const limit = setTimeout(() => child.kill("SIGKILL"), TIME_LIMIT_MS);
    child.send({ grammar, text, queries }, () => {});
    return nextMessage<Found[][]>(child).finally(() => clearTimeout(limit));
  });
}

async function startParser(): Promise<ChildProcess> {
  const packages = SOURCES.map(({ grammar }) => grammar).filter((name) => name.startsWith("@"));
  const child = fork(join(packageRoot(), "workers/syntax/parser-process.cjs"), packages, {
    execArgv: ["--expose-gc"],
    env: { NODE_ENV: "production" },
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  if (!(await nextMessage(child))) throw new Error("The code parser could not be loaded. Install Millwright again.");
  // It ends when this process does, and must not keep this process alive.
  child.unref();
  child.channel?.unref();
  parser = child;
  return child;
}

/** Null if the process ends first. */
async function nextMessage<T>(child: ChildProcess): Promise<T | null> {
  const done = new AbortController();
  const { signal } = done;
  const message = once(child, "message", { signal }).then(([value]) => value as T);
  const end = once(child, "disconnect", { signal }).then(() => null);
  return Promise.race([message, end]).finally(() => done.abort());
}
