import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "@playwright/test";
import { event } from "@/server/core/run/events";
import { pool } from "@/server/platform/db/pool";
import { changeRun } from "@/server/platform/log/change-run";
import { percentile, verdict } from "../support";

const VIEWERS = 200;
const EVENTS = 50;
const MARK = /Mark-(\d+)-(\d+)\./g;

interface Watched {
  url: string;
  cookie: string;
  runId: string;
  after: number;
  thread: string;
}

/** One stream, kept open as a browser keeps it: after a break it carries on from the last id that it saw. */
async function view(
  { url, cookie, runId, after }: Watched,
  signal: AbortSignal,
  onMark: (index: number, ms: number) => void,
): Promise<void> {
  const address = `${url}/api/trpc/views.stream?input=${encodeURIComponent(JSON.stringify({ json: { runId, after } }))}`;
  let lastId = String(after);
  while (!signal.aborted) {
    try {
      const { body } = await fetch(address, {
        headers: { cookie, accept: "text/event-stream", "last-event-id": lastId },
        signal,
      });
      let rest = "";
      for await (const chunk of (body as ReadableStream).pipeThrough(
        new TextDecoderStream(),
      ) as unknown as AsyncIterable<string>) {
        const messages = (rest + chunk).split("\n\n");
        rest = messages.pop() ?? "";
        for (const message of messages) {
          lastId = /^id: (\d+)/m.exec(message)?.[1] ?? lastId;
          for (const [, index, at] of message.matchAll(MARK)) onMark(Number(index), Date.now() - Number(at));
        }
      }
    } catch {
      // It reconnects, unless the benchmark is over.
    }
    await sleep(500);
  }
}

/** Killing one back end makes Postgres restart, as after a crash. */
async function restartDatabase(): Promise<void> {
  const { rows } = await pool().query<{ pid: number }>("SELECT pg_backend_pid() AS pid");
  process.kill(Number(rows[0]?.pid), "SIGKILL");
  do await sleep(500);
  while (
    !(await pool()
      .query("SELECT")
      .catch(() => false))
  );
}

/** `page` shows the thread, and is one of the viewers. */
export async function measureViewers(page: Page, watched: Watched): Promise<void> {
  const { runId, thread } = watched;
  const over = new AbortController();
  const delays: number[] = [];
  const seen = Array.from({ length: VIEWERS - 1 }, () => [] as number[]);
  const viewing = seen.map((marks) =>
    view(watched, over.signal, (index, ms) => marks.push(index) && index < EVENTS && delays.push(ms)),
  );
  await page.evaluate(`{
    window.shown = new Map();
    new MutationObserver(() => requestAnimationFrame(() => {
      for (const [, index, at] of document.querySelector("[role=log]").textContent.matchAll(${MARK})) {
        if (!shown.has(index)) shown.set(index, Date.now() - at);
      }
    })).observe(document.body, { childList: true, subtree: true });
  }`);
  await sleep(5_000);

  async function send(from: number, count: number): Promise<void> {
    for (let index = from; index < from + count; index++) {
      const turn = {
        kind: "reply" as const,
        parts: [{ type: "text" as const, text: `Mark-${index}-${Date.now()}.` }],
        contextTokens: 0,
        model: "",
      };
      await changeRun({ runId, decide: () => [event("turn", { thread, work: "", turn })] });
      await sleep(200);
    }
  }
  await changeRun({ runId, decide: () => [] });
  await send(0, EVENTS);
  const shown = (await page.evaluate("[...shown.values()]")) as number[];
  if (shown.length < EVENTS) throw new Error(`The page showed ${shown.length} of ${EVENTS} events.`);
  verdict(`Event to each of ${VIEWERS} viewers' streams, p95 ms`, percentile(delays, 0.95), 100);
  verdict("Event to the screen meanwhile, p95 ms", percentile(shown, 0.95), 100);

  await restartDatabase();
  await send(EVENTS, 10);
  await sleep(10_000);
  const all = Array.from({ length: EVENTS + 10 }, (_, index) => index).join();
  verdict(
    "Viewers with a gap or a repeat after a restart of the database",
    seen.filter((marks) => marks.join() !== all).length,
    0,
  );
  over.abort();
  await Promise.all(viewing);
}
