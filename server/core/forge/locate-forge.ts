import { parseOrigin } from "@/server/core/settings/origin";
import { MillwrightError } from "../errors";
import type { ForgeSettings } from "./forge-settings";

export type ForgeKind = ForgeSettings["kind"];

export interface ForgeAddress {
  apiUrl: string;
  owner: string;
  repo: string;
}

function defaultApiUrl(kind: ForgeKind, site: URL, prefix: string[]): string {
  if (kind === "gitea") return [site.origin, ...prefix, "api/v1"].join("/");
  if (/^((www|ssh)\.)?github\.com$/.test(site.hostname)) return "https://api.github.com";
  return site.hostname.endsWith(".ghe.com") ? `https://api.${site.hostname}` : `${site.origin}/api/v3`;
}

/** Where a repository's API is. `apiUrl` is for a forge whose ssh address doesn't give it away. */
export function locateForge(options: { kind: ForgeKind; origin: string; apiUrl?: string }): ForgeAddress {
  const { kind, origin } = parseOrigin(options.origin);
  const address = origin.includes("://") ? origin : `ssh://${origin.replace(/:(?![^[]*\])/, "/")}`;
  const url = kind === "url" && URL.canParse(address) ? new URL(address) : undefined;
  const parts = url?.pathname.split("/").filter(Boolean) ?? [];
  const [owner, repo] = parts.slice(-2);
  if (!url || !owner || !repo) {
    throw new MillwrightError("invalid", "A forge needs the repository's URL, such as https://host/owner/name.git.");
  }
  const site = url.protocol.startsWith("http") ? url : new URL(`https://${url.hostname}`);
  const apiUrl = options.apiUrl?.trim().replace(/\/+$/, "") || defaultApiUrl(options.kind, site, parts.slice(0, -2));
  if (!/^https?:\/\/[^@?#\s]+$/.test(apiUrl) || !URL.canParse(apiUrl)) {
    throw new MillwrightError("invalid", "The forge's API address must be a plain URL, such as https://host/api/v1.");
  }
  return { apiUrl, owner, repo: repo.replace(/\.git$/, "") };
}
