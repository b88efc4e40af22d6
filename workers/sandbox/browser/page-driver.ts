import type { Duplex } from "node:stream";
import { z } from "zod";
import type { Workspace } from "@/workers/sandbox/workspace/workspace";

const MAX_REPLY_CHARACTERS = 32 * 1024 * 1024;
/** Beyond a request's own waits: for Chromium to start on a busy machine. */
const GRACE_MS = 60_000;
const KEPT_ERRORS = 1_500;

export interface PageRequest {
  action: string;
  url?: string | null;
  target?: string | null;
  text?: string | null;
  fill?: { target: string; text: string }[] | null;
  colorScheme?: "light" | "dark" | null;
  width?: number | null;
  height?: number | null;
  fullPage?: boolean | null;
  timeoutMs: number;
}

const pageSchema = z.object({
  url: z.string(),
  title: z.string(),
  isDark: z.boolean(),
  width: z.int(),
  height: z.int(),
  overflow: z.object({ width: z.number(), culprits: z.array(z.string()) }).nullable(),
  snapshot: z.string(),
});
export type PageState = z.infer<typeof pageSchema>;

const replySchema = z.object({
  page: z.union([pageSchema, z.enum(["hung", "crashed"])]),
  /** Console errors, failed requests, dialogs and the like, since the last reply. */
  news: z.array(z.string()),
  error: z.string().optional(),
  text: z.string().optional(),
  png: z.base64().optional(),
});
export type PageReply = z.infer<typeof replySchema>;

/** Talks to guest/drive-page.cjs. Its replies are checked, since the project's code runs beside it. */
export class PageDriver {
  isRunning = true;
  private readonly program: Duplex;
  private unread = "";
  private errors = "";
  private onReply: (reply: PageReply) => void = () => {};

  constructor(workspace: Workspace, command: string) {
    this.program = workspace.spawn({ command, env: { NODE_OPTIONS: "" } }).setEncoding("utf8");
    this.program.on("stderr", (chunk: Buffer) => {
      this.errors = (this.errors + chunk).slice(-KEPT_ERRORS);
    });
    this.program.on("data", (chunk: string) => this.receive(chunk)).once("close", () => this.stop("crashed"));
  }

  /** One request at a time. A reply without a page means that the browser is gone. */
  async ask(request: PageRequest, signal: AbortSignal): Promise<PageReply> {
    signal.throwIfAborted();
    const giveUp = (): void => this.stop("hung");
    const timer = setTimeout(giveUp, 3 * request.timeoutMs + GRACE_MS);
    signal.addEventListener("abort", giveUp);
    const reply = await new Promise<PageReply>((resolve) => {
      this.onReply = resolve;
      if (this.isRunning) this.program.write(`${JSON.stringify(request)}\n`);
      else this.stop("crashed");
    });
    clearTimeout(timer);
    signal.removeEventListener("abort", giveUp);
    signal.throwIfAborted();
    if (typeof reply.page === "string") this.stop(reply.page);
    return reply;
  }

  private receive(chunk: string): void {
    this.unread += chunk;
    if (this.unread.length > MAX_REPLY_CHARACTERS) this.stop("crashed", "Its answer was too large.");
    if (!this.isRunning || !chunk.endsWith("\n")) return;
    try {
      this.onReply(replySchema.parse(JSON.parse(this.unread)));
    } catch {
      this.stop("crashed", "Its answer could not be read.");
    }
    this.unread = "";
  }

  private stop(page: "hung" | "crashed", error = this.errors.trim() || undefined): void {
    this.isRunning = false;
    this.program.destroy();
    this.onReply({ page, news: [], error });
  }
}
