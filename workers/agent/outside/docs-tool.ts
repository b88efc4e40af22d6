import { LRUCache } from "lru-cache";
import { z } from "zod";
import { isMillwrightError, messageOf } from "@/server/core/errors";
import { shorten } from "@/server/core/text/format";
import { paragraphs } from "../roles/sections";
import { defineTool, failure, type Tool, type ToolResult } from "../tools/tool";
import { outsideData, refuseSecrets } from "./outside-data";
import { readDocument, type WebDocument } from "./read-document";

const TIME_LIMIT_S = 60;
const MAX_MATCHES = 50;

const schema = z.object({
  url: z.string().trim().min(1).max(2_000).describe("With #anchor, you get the page that has that place"),
  page: z.int().positive().optional().describe("Of a long document, from 1"),
  find: z.string().trim().max(200).optional().describe("Lists the lines that hold this text, each with its page"),
});

function showMatches({ url, pages }: WebDocument, text: string): ToolResult {
  const wanted = text.toLowerCase();
  const matches = pages.flatMap((page, index) =>
    page.split("\n").flatMap((line) => {
      const at = line.toLowerCase().indexOf(wanted);
      return at === -1 ? [] : `page ${index + 1}: ${line.slice(Math.max(0, at - 100), at + 200).trim()}`;
    }),
  );
  if (matches.length === 0) return { output: `No line of ${url} holds ${JSON.stringify(text)}.` };
  const more = matches.length - MAX_MATCHES;
  const list = outsideData(url, matches.slice(0, MAX_MATCHES).join("\n"));
  return { output: paragraphs(list, more > 0 && `[${more} more lines hold it. Look for a longer text.]`) };
}

function showPage({ url, title, pages }: WebDocument, page: number): ToolResult {
  const text = pages[page - 1];
  if (text === undefined) return failure(`There is no page ${page}. The last is ${pages.length}.`);
  if (pages.length === 1 && !text.trim())
    return failure(`${url} has no text. It may be drawn by scripts, which are not run. Try the site's /llms.txt.`);
  const next = page < pages.length ? ` Call again with page ${page + 1}, or with find.` : "";
  const data = outsideData(url, paragraphs(title && `Title: ${shorten(title, 200)}`, text));
  return { output: paragraphs(data, pages.length > 1 && `[Page ${page} of ${pages.length}.${next}]`) };
}

/** `secrets` are the values that no address may hold. */
export function docsTool(hosts: string[], secrets: readonly string[]): Tool<z.infer<typeof schema>> {
  const list = hosts.toSorted().join(", ");
  // Paging through a document fetches it once.
  const documents = new LRUCache<string, WebDocument>({ max: 5 });
  return defineTool({
    name: "read_docs",
    description: `Read a documentation page from the web, as Markdown. Only these hosts can be read: ${list}. A link that starts with / is on the page's own host.`,
    schema,
    async run({ url: given, page, find }, { signal }) {
      const url = URL.parse(given.includes("://") ? given : `https://${given}`);
      if (!url || given.startsWith("/") || url.username || url.password)
        return failure("Give the page's whole address, such as https://host/path, with no user name or password.");
      const refusal = refuseSecrets(given, secrets);
      if (refusal) return refusal;
      const limit = AbortSignal.timeout(TIME_LIMIT_S * 1_000);
      try {
        const document = documents.get(url.href) ?? (await readDocument(url, hosts, AbortSignal.any([signal, limit])));
        documents.set(url.href, document);
        return find ? showMatches(document, find) : showPage(document, page ?? document.startPage);
      } catch (error) {
        signal.throwIfAborted();
        const reason = limit.aborted ? `It took over ${TIME_LIMIT_S} seconds` : shorten(messageOf(error), 500);
        const isRefused = isMillwrightError(error) && error.code === "forbidden";
        const rule = `Only these hosts can be read, also after a redirect: ${list}. An admin keeps that list.`;
        return failure(`${url.href} could not be read. ${reason}.${isRefused ? ` ${rule}` : ""}`);
      }
    },
  });
}
