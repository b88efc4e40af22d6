import { once } from "node:events";
import { join } from "node:path";
import { unescape as unescapeUrl } from "node:querystring";
import { Worker } from "node:worker_threads";
import PQueue from "p-queue";
import { MillwrightError } from "@/server/core/errors";
import { splitPages } from "@/server/core/outside/split-pages";
import { packageRoot } from "@/server/platform/paths";
import { readUrl, type UrlContent } from "@/workers/sandbox/gateway/read-url";

const MAX_BYTES = 10_000_000;
const PAGE_CHARACTERS = 30_000;
const ACCEPT = "text/markdown, text/html;q=0.9, text/plain;q=0.8, */*;q=0.1";
const TEXT_TYPE = /^text\/|[/+](json|xml|yaml|x-yaml|toml|javascript|typescript)\b/i;
/** A code point that Unicode keeps out of all text. */
const ANCHOR_MARK = "\ufdd0";

const conversions = new PQueue({ concurrency: 2 });

export interface WebDocument {
  /** Where the redirects ended. */
  url: string;
  title: string;
  pages: string[];
  /** The page, from 1, with the place that the address names after `#`. */
  startPage: number;
}

function decode({ body, contentType }: UrlContent): string {
  const marked = { fffe: "utf-16le", feff: "utf-16be", efbb: "utf-8" }[body.toString("hex", 0, 2)];
  const [, declared] =
    /charset=["']?([\w-]+)/i.exec(contentType) ??
    /<meta[^>]+charset=["']?([\w-]+)/i.exec(body.toString("latin1", 0, 2_000)) ??
    [];
  try {
    return new TextDecoder(marked ?? declared).decode(body);
  } catch {
    return body.toString();
  }
}

async function toMarkdown(
  page: { html: string; url: string; anchor: string },
  signal: AbortSignal,
): Promise<{ title: string; text: string }> {
  const thread = new Worker(join(packageRoot(), "workers/agent/outside/html-to-markdown.cjs"), {
    workerData: { ...page, anchorMark: ANCHOR_MARK },
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: 1_024 },
  });
  try {
    return (
      await once(
        thread.on("error", () => {}),
        "message",
        { signal },
      )
    )[0];
  } finally {
    await thread.terminate();
  }
}

/** Fetches a document under the gateway's rules, as pages of text. HTML becomes Markdown. */
export async function readDocument(url: URL, hosts: string[], signal: AbortSignal): Promise<WebDocument> {
  const content = await readUrl({ url, hosts, accept: ACCEPT, maxBytes: MAX_BYTES, signal });
  const { status, contentType } = content;
  if (status < 200 || status > 299)
    throw new MillwrightError("not-found", `${content.url.host} answered with status ${status}`);
  const source = decode(content);
  // Plain files are often served with no type, or with a general one.
  if (!TEXT_TYPE.test(contentType) && (/pdf/i.test(contentType) || source.includes("\0")))
    throw new MillwrightError(
      "invalid",
      `It is ${contentType || "a binary file"}, and this tool reads only HTML and text`,
    );

  const address = content.url.href.replace(/#.*/, "");
  const anchor = unescapeUrl((content.url.hash || url.hash).slice(1));
  const isHtml = contentType ? /html/i.test(contentType) : /^\s*<(!doctype|html)/i.test(source);
  const { title, text } = isHtml
    ? await conversions.add(() => toMarkdown({ html: source, url: address, anchor }, signal), { signal })
    : { title: "", text: source.replaceAll("\r\n", "\n") };
  // The mark is taken out first, so that pages end at the same places whatever the anchor.
  const pages = splitPages(
    text.replace(new RegExp(`(?<=\\n)${ANCHOR_MARK}\\n+|${ANCHOR_MARK}`, "g"), ""),
    PAGE_CHARACTERS,
  );
  let before = text.indexOf(ANCHOR_MARK);
  const startPage = pages.findIndex(({ length }) => {
    before -= length;
    return before < 0;
  });
  return { url: address, title, pages, startPage: startPage === -1 ? pages.length : startPage + 1 };
}
