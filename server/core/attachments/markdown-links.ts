import { fromMarkdown } from "mdast-util-from-markdown";
import { visit } from "unist-util-visit";
import { markdownLink } from "./attachment";

/** A link or an image in Markdown. Giving it another address replaces the text from `start` to `end`. */
export interface Link {
  url: string;
  label: string;
  isImage: boolean;
  start: number;
  end: number;
  withUrl(url: string): string;
}

/** Forges write a pasted image in this way. */
const IMAGE_TAG = /<img\s[^<>]*>/gi;
const MAY_HAVE_LINKS = /\][(:]|<img\s/i;

function attributeOf(tag: string, name: string): string {
  const [, ...values] = new RegExp(`\\s${name}\\s*=\\s*(?:"([^"]*)"|'([^']*)'|([^\\s>]+))`, "i").exec(tag) ?? [];
  return values.join("").replaceAll("&amp;", "&");
}

function image(link: Pick<Link, "url" | "label" | "start" | "end">): Link {
  return { ...link, isImage: true, withUrl: (url) => markdownLink({ label: link.label, url, isImage: true }) };
}

function parseLinks(text: string): Link[] {
  const links: Link[] = [];
  // The parser's offsets would not count a byte order mark.
  visit(fromMarkdown(text.replace(/^\uFEFF/, " ")), (node) => {
    const [start = 0, end = 0] = [node.position?.start.offset, node.position?.end.offset];
    if (node.type === "image") links.push(image({ url: node.url, label: node.alt ?? "", start, end }));
    if (node.type === "definition") {
      const label = node.label ?? node.identifier;
      links.push({ url: node.url, label, isImage: false, start, end, withUrl: (url) => `[${label}]: ${url}` });
    }
    if (node.type === "link" && text[start] === "[") {
      // Only the address is replaced, as the words may hold an image.
      const wordsEnd = node.children.at(-1)?.position?.end.offset ?? start + 1;
      const label = text.slice(start + 1, wordsEnd);
      links.push({ url: node.url, label, isImage: false, start: wordsEnd, end, withUrl: (url) => `](${url})` });
    }
    if (node.type !== "html") return;
    const html = text.slice(start, end).replace(/<!--[\s\S]*?(-->|$)/g, (comment) => " ".repeat(comment.length));
    for (const { 0: tag, index } of html.matchAll(IMAGE_TAG)) {
      const place = { start: start + index, end: start + index + tag.length };
      links.push(image({ url: attributeOf(tag, "src"), label: attributeOf(tag, "alt"), ...place }));
    }
  });
  return links.sort((a, b) => a.start - b.start);
}

/** What is inside code or an HTML comment is no link. */
export function linksIn(text: string): Link[] {
  try {
    return MAY_HAVE_LINKS.test(text) ? parseLinks(text) : [];
  } catch (error) {
    // Thousands of nested quotes overflow the stack. Such a text is still a brief.
    if (error instanceof RangeError) return [];
    throw error;
  }
}

/** The text with a new address for each of its `links` that `urls` has one for. All else stays as it was. */
export function replaceLinks(text: string, links: readonly Link[], urls: ReadonlyMap<string, string>): string {
  return links.reduceRight((changed, link) => {
    const url = urls.get(link.url);
    return url ? changed.slice(0, link.start) + link.withUrl(url) + changed.slice(link.end) : changed;
  }, text);
}

/** The file that an address names, with `/` between its folders. Null for one that names a site or a heading. */
export function localPathOf(url: string): string | null {
  if (/^([a-z][a-z\d+.-]*:|\/\/|[#?]|$)/i.test(url)) return null;
  const path = url.replace(/[#?].*/s, "").replaceAll("\\", "/");
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}
