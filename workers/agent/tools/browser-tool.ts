import { posix } from "node:path";
import { pathToFileURL } from "node:url";
import { stripVTControlCharacters } from "node:util";
import PQueue from "p-queue";
import { z } from "zod";
import { type PreviewApp, previewAppOf } from "@/server/core/settings/preview";
import type { RepoSettings } from "@/server/core/settings/repo-settings";
import { shorten } from "@/server/core/text/format";
import { installBrowser } from "@/workers/sandbox/browser/install-browser";
import { PageDriver, type PageReply, type PageState } from "@/workers/sandbox/browser/page-driver";
import { RunningApp } from "@/workers/sandbox/browser/running-app";
import { ROOT } from "@/workers/sandbox/drivers/driver";
import type { Workspace } from "@/workers/sandbox/workspace/workspace";
import type { AgentTask } from "../task";
import { describePage, labelOf } from "./describe-page";
import { argumentOf, argumentSchema, defineTool, failure, type Tool, type ToolResult } from "./tool";

const DEFAULT_SECONDS = { toOpen: 30, otherwise: 10 };
/** The reviewer has one too, which gives its screenshots ids. */
const ROLES_WITH_BROWSER = ["planner", "plan-reviewer", "coder", "designer", "verifier"];
const MAX_SECONDS = 120;
const NO_APP = "The project names no app for start, so run its server with bash, in the background.";
const BARE_HOST = /^(localhost|\d+(\.\d+){3}|\[::1\])(:\d+)?([/?#]|$)/i;
const LOOPBACK = /^([\w-]+\.)*localhost$|^127\.\d+\.\d+\.\d+$|^\[::1\]$|^0\.0\.0\.0$/;

/** Each action, with the fields that it cannot do without. */
const NEEDS = {
  start: [],
  open: ["url"],
  click: ["target"],
  hover: ["target"],
  type: ["target", "text"],
  press: ["text"],
  wait: ["target"],
  resize: ["width"],
  screenshot: [],
  snapshot: [],
  console: [],
  evaluate: ["text"],
} as const;

const pixels = z.int().min(200).max(4_000).nullish();
const inputSchema = z
  .object({
    action: z.enum(Object.keys(NEEDS) as (keyof typeof NEEDS)[]),
    url: argumentSchema.nullish().describe("An address on localhost, a /path of the app, or an HTML file"),
    target: argumentSchema.nullish().describe("A ref from the snapshot, such as e12, or a Playwright selector"),
    text: argumentOf(100_000)
      .or(z.literal(""))
      .nullish()
      .describe("To type: a field's whole value, an option or a file. To press: a key. To evaluate: JavaScript"),
    fill: z
      .array(z.object({ target: argumentSchema, text: z.string().max(100_000) }))
      .max(50)
      .nullish()
      .describe("Fields to type in before the action, so that one click can fill a form and send it"),
    colorScheme: z.enum(["light", "dark"]).nullish().describe("Sets it first, with any action"),
    width: pixels.describe("Resizes the window first, with any action. A phone has 390"),
    height: pixels,
    fullPage: z.boolean().nullish().describe("For a screenshot"),
    timeoutSeconds: z.number().positive().nullish(),
  })
  .superRefine((input, context) => {
    if (input.fill?.length && (input.action === "start" || input.action === "open"))
      context.addIssue({
        code: "custom",
        path: ["fill"],
        message: "give it with an action such as click, and a url if need be",
      });
    for (const field of NEEDS[input.action])
      if (input[field] === null || input[field] === undefined)
        context.addIssue({ code: "custom", path: [field], message: `${input.action} needs it` });
  });
type BrowserInput = z.infer<typeof inputSchema>;

/** What lasts from one call to the next, for as long as a workspace does. */
interface Browsing {
  /** An outside agent can make several calls at once. */
  calls: PQueue;
  driver?: PageDriver;
  app?: RunningApp;
  /** The address that was last opened on a server. */
  address?: string;
  page?: PageState;
}

const browsings = new WeakMap<Workspace, Browsing>();

/** Whether the workspace's page is a file that is no part of the repository, such as an attached mock-up. */
export function showsOutsideFile(workspace: Workspace): boolean {
  const url = browsings.get(workspace)?.page?.url ?? "";
  return url.startsWith("file:") && !url.startsWith(`file://${ROOT}/`);
}

/** The address that a model means, or null if that is outside the sandbox. `base` is what a /path is relative to. */
export function resolveAddress(given: string, base: string | undefined): string | null {
  const [, path = "", rest] = /^([^?#]*)(.*)$/s.exec(given) ?? [];
  const isFile = !base || path.startsWith(`${ROOT}/`) || /^(\/tmp\/|[^/]).*\.(html?|svg)$/i.test(path);
  const relative = isFile ? pathToFileURL(posix.resolve(ROOT, path)).href + rest : given;
  const url = URL.parse(BARE_HOST.test(given) ? `http://${given}` : given) ?? URL.parse(relative, base);
  if (url?.protocol === "file:") return url.href;
  return url && /^https?:$/.test(url.protocol) && LOOPBACK.test(url.hostname) ? url.href : null;
}

function addressOf({ port, path }: PreviewApp): string {
  return `http://localhost:${port}${path}`;
}

function describeLoss({ page, error }: PageReply): string {
  const what =
    page === "hung"
      ? "The page stopped answering, as in an endless loop, so the browser was closed."
      : "The browser or its page crashed, or was closed.";
  return `${what} Use open for a new one.${error ? `\n${shorten(stripVTControlCharacters(error), 1_500)}` : ""}`;
}

async function browse(
  input: BrowserInput,
  options: { workspace: Workspace; browsing: Browsing; app: PreviewApp | null; signal: AbortSignal },
): Promise<ToolResult> {
  const { workspace, browsing, app, signal } = options;
  const isStart = input.action === "start";
  const opens = isStart || input.action === "open" || Boolean(input.url);
  const home = app ? addressOf(app) : undefined;
  if (isStart && !app) return failure(NO_APP);
  const base = isStart ? home : (browsing.address ?? home);
  const url = opens ? resolveAddress(input.url?.trim() || (home ?? ""), base) : undefined;
  if (url === null) return failure("The sandbox has no network. Open an address on localhost, or a file.");

  if (!browsing.driver?.isRunning) {
    if (!opens) return failure(`${browsing.driver ? "The browser has stopped" : "No page is open"}. Use open first.`);
    const installed = await installBrowser(workspace, "drive-page.cjs");
    if ("missing" in installed)
      return failure(`${installed.missing} That is for an admin to do: go on without, and say what you could not see.`);
    browsing.driver = new PageDriver(workspace, installed.command);
  }
  if (isStart && app) {
    browsing.app ??= new RunningApp(workspace, app);
    const problem = await browsing.app.restart(signal);
    if (problem) return failure(problem);
  }

  const { driver } = browsing;
  const ask = (action: string): Promise<PageReply> => {
    const seconds = input.timeoutSeconds ?? DEFAULT_SECONDS[action === "open" ? "toOpen" : "otherwise"];
    // A page that is only about to open has no fields yet.
    const fill = action === "open" ? null : input.fill;
    return driver.ask(
      { ...input, action, url, fill, timeoutMs: Math.ceil(Math.min(seconds, MAX_SECONDS) * 1_000) },
      signal,
    );
  };
  let reply = await ask(opens ? "open" : input.action);
  // An address that comes with another action is opened first, so that nothing is done to the wrong page.
  if (opens && !isStart && input.action !== "open" && !reply.error && driver.isRunning) {
    const next = await ask(input.action);
    reply = { ...next, news: [...reply.news, ...next.news] };
  }
  if (url?.startsWith("http")) browsing.address = url;
  const { page, png, error, news } = reply;
  if (typeof page === "string") return failure(describeLoss(reply));
  if (error?.includes("ERR_CONNECTION_REFUSED") && url) {
    const advice = app ? "Use start, or run a server with bash." : "Run the server with bash, in the background.";
    const state = browsing.app?.describe(`The app was started on port ${app?.port}.`);
    return failure([`Nothing listens at ${new URL(url).origin}. ${advice}`, state].filter(Boolean).join("\n"));
  }
  const hasServerFault = news.some((line) => / answered 5\d\d$|ERR_(CONNECTION|EMPTY_RESPONSE)/.test(line));
  const appState = hasServerFault ? browsing.app?.describe("The app is running.") : null;
  const output = describePage({ ...reply, page }, { action: input.action, shown: browsing.page?.snapshot, appState });
  browsing.page = page;
  return { output, isError: Boolean(error), images: png ? [{ name: labelOf(page, input), base64: png }] : [] };
}

/** Give it only to an agent that has a shell, since a page runs whatever code it is given. */
export function browserTool(settings?: RepoSettings): Tool<BrowserInput> {
  const app = settings ? previewAppOf(settings) : null;
  const toStart = app
    ? `start runs the project's app afresh and opens ${addressOf(app)}; use it again after you change the server.`
    : NO_APP;
  return defineTool({
    name: "browser",
    description:
      "Use a page in Chromium, in the sandbox. It stays open between calls. Each answer has new errors, any sideways " +
      `overflow and the page's accessibility snapshot; screenshot shows how it looks. ${toStart}`,
    schema: inputSchema,
    async run(input, { workspace: open, signal }) {
      const workspace = await open();
      const browsing = browsings.get(workspace) ?? { calls: new PQueue({ concurrency: 1 }) };
      browsings.set(workspace, browsing);
      const result = await browsing.calls.add(() => browse(input, { workspace, browsing, app, signal }));
      return { ...result, mayHaveWritten: input.action === "start" };
    },
  });
}

export function withBrowser<Ending>(task: AgentTask<Ending>, settings: RepoSettings): AgentTask<Ending> {
  if (!ROLES_WITH_BROWSER.includes(task.role)) return task;
  return { ...task, toolsWithShell: [...(task.toolsWithShell ?? []), browserTool(settings)] };
}
