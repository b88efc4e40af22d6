import { z } from "zod";
import { markdownLink } from "@/server/core/attachments/attachment";
import type { ForgeKind } from "./locate-forge";

const UUID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";
const ON_GITEA = new RegExp(`(?:^|/)attachments/(${UUID})$`);
const ON_GITHUB = new RegExp(
  `^/(?:(?:user-attachments|[\\w.-]+/[\\w.-]+)/(?:assets/(?:\\d+/)?${UUID}|files/\\d+/[^/]+)|storage/user/\\d+/files/${UUID})$`,
);

/** Where GitHub keeps uploaded images. These addresses are public or signed, and take no token. */
export const GITHUB_IMAGE_HOST = /^https:\/\/(private-)?user-images\.githubusercontent\.com\//;

/** The address of a forge's pages, from that of its API. */
export function siteOf(apiUrl: string): string {
  return apiUrl.replace(/\/api\/v[13]$/, "").replace(/^https:\/\/api\.(github\.com|[^/]+\.ghe\.com)$/, "https://$1");
}

/**
 * Where to download a file that was uploaded to the forge at `site`. Null for every other link, so that no text can
 * send a worker anywhere else. A Gitea may have several names, so only the file's id is taken from its link.
 */
export function uploadAddress({ kind, site }: { kind: ForgeKind; site: string }, link: string): string | null {
  if (kind === "gitea") {
    const id = ON_GITEA.exec(link)?.[1];
    return id ? `${site}/attachments/${id}` : null;
  }
  if (!URL.canParse(link)) return null;
  const { origin, pathname, href } = new URL(link);
  if (origin === new URL(site).origin) return ON_GITHUB.test(pathname) ? origin + pathname : null;
  return site === "https://github.com" && GITHUB_IMAGE_HOST.test(href) ? href : null;
}

export const assetsSchema = z.array(z.object({ name: z.string(), uuid: z.string() })).nullish();

/** Gitea shows files below a text that need not link to them. They count as part of it. */
export function withAssets(body: string, assets: z.infer<typeof assetsSchema>): string {
  const links = (assets ?? [])
    .filter(({ uuid }) => !body.includes(uuid))
    .map(({ name, uuid }) =>
      markdownLink({ label: name, url: `/attachments/${uuid}`, isImage: /\.(png|jpe?g|gif|webp)$/i.test(name) }),
    );
  return [body, ...links].join("\n\n");
}
