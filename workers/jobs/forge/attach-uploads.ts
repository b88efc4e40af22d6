import { addAttachment } from "@/server/attachments/store";
import { checkCount } from "@/server/core/attachments/attachment";
import { type Link, linksIn, localPathOf, replaceLinks } from "@/server/core/attachments/markdown-links";
import { isMillwrightError } from "@/server/core/errors";
import { imageTypeOf } from "@/server/core/text/image-type";
import type { Forge } from "@/workers/forge/forge";
import { retryTimeOf } from "@/workers/forge/forge-errors";
import type { ForgeIssue } from "@/workers/forge/shapes";

/** Spares the parser the texts that cannot link to an upload. */
const MAY_HAVE_UPLOADS = /attachments\/|\/assets\/|\/files\/|user-images\./;

/** The address of a pasted image holds no name. */
function nameOf({ url, label }: Link, { bytes, name }: { bytes: Buffer; name?: string }): string {
  const inAddress = localPathOf(/\/files\/\d+\/([^/]+)$/.exec(url)?.[1] ?? "");
  const ending = imageTypeOf(bytes)?.replace("image/", ".") ?? "";
  return inAddress ?? name ?? (/\.\w+$/.test(label) ? label : `${label || "image"}${ending}`);
}

/**
 * Text from the forge, with its uploaded files stored as attachments. A file that cannot be had keeps its link, and a
 * last line tells people and agents why. A rate limit rejects, so that the caller tries again. Give the `issue`
 * for an issue's own text, which anyone may have written; comments are read only from people with write access.
 */
export async function attachUploads(
  forge: Forge,
  projectId: string,
  text: string,
  issue?: ForgeIssue,
): Promise<string> {
  const links = MAY_HAVE_UPLOADS.test(text) ? linksIn(text) : [];
  const paths = new Map<string, string>();
  const tried = new Set<string>();
  const notes = new Set<string>();
  for (const link of links) {
    const address = forge.uploads.addressOf(link.url);
    if (!address || tried.has(link.url)) continue;
    tried.add(link.url);
    try {
      checkCount(tried.size);
      const withToken = !issue || (await forge.uploads.mayUseToken(address, issue));
      const file = await forge.uploads.download(address, { withToken });
      paths.set(link.url, (await addAttachment({ projectId, name: nameOf(link, file), bytes: file.bytes })).path);
    } catch (error) {
      if (!isMillwrightError(error) || retryTimeOf(error)) throw error;
      notes.add(`> Millwright could not attach ${link.url}. ${error.message}`);
    }
  }
  return [replaceLinks(text, links, paths), ...notes].join("\n\n");
}
