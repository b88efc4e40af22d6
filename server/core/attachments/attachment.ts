import { MillwrightError } from "@/server/core/errors";

/** Where agents find attachments. Text links to one by this very path, so whoever reads the text knows where it is. */
export const ATTACHMENTS_FOLDER = "/tmp/attachments";
export const MAX_ATTACHMENT_BYTES = 10 * 1024 * 1024;
/** In one brief or comment. */
export const MAX_ATTACHMENTS = 20;
export const MAX_RUN_ATTACHMENTS = 100;

const MAX_NAME = 80;
const PATH = new RegExp(`${ATTACHMENTS_FOLDER}/([0-9a-f]{16})/(\\w(?:[\\w.-]{0,${MAX_NAME - 2}}\\w)?)`, "g");
const LINK = new RegExp(`!?\\[([^[\\]]*)\\]\\(${PATH.source}\\)`, "g");

export interface Attachment {
  id: string;
  name: string;
  path: string;
}

/** A name that is safe in a path, a link and a command, and that keeps its ending. */
function safeName(name: string): string {
  const plain = (name.split(/[/\\]/).at(-1) ?? "")
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/[^\w.]+/g, "-")
    .slice(-MAX_NAME + "file".length)
    .replace(/^-+|[.-]+$/g, "");
  return plain === "" || plain.startsWith(".") ? `file${plain}` : plain;
}

export function attachmentPath(id: string, name: string): string {
  return `${ATTACHMENTS_FOLDER}/${id}/${safeName(name)}`;
}

/** The attachments that the texts name, each once. */
export function attachmentsIn(...texts: string[]): Attachment[] {
  const found = texts.flatMap((text) => [...text.matchAll(PATH)]);
  return [...new Map(found.map(([path, id = "", name = ""]) => [path, { id, name, path }])).values()];
}

export function markdownLink({ label, url, isImage }: { label: string; url: string; isImage: boolean }): string {
  return `${isImage ? "!" : ""}[${label.replace(/\s+/g, " ").replace(/[\\[\]`<*]/g, "\\$&")}](${url})`;
}

/** The text for a title: a link to an attachment is only its words, and one on a line of its own comes last. */
export function wordsOf(text: string): string {
  if (!text.includes(ATTACHMENTS_FOLDER)) return text;
  const lines = text.split("\n");
  const isOnlyLinks = (line: string): boolean => line.trim() !== "" && line.replace(LINK, "").trim() === "";
  return [...lines.filter((line) => !isOnlyLinks(line)), ...lines.filter(isOnlyLinks)]
    .join("\n")
    .replace(LINK, "$1")
    .trim();
}

export function checkSize(name: string, bytes: number): void {
  if (bytes > MAX_ATTACHMENT_BYTES)
    throw new MillwrightError("invalid", `${name} is over 10 MB. Attach a smaller file, or put it in the repository.`);
}

export function checkCount(count: number): void {
  if (count > MAX_ATTACHMENTS)
    throw new MillwrightError(
      "invalid",
      `A brief or a comment can carry ${MAX_ATTACHMENTS} files, and this has ${count}. Leave some out, or zip them.`,
    );
}
