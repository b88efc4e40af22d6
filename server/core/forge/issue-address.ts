import { sameName } from "./labels";
import { locateForge } from "./locate-forge";

/** The issue's number, if `url` is the page of an issue in the repository at `origin`. */
export function issueNumberOf({ url, origin }: { url: string; origin: string }): number | null {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url) || !/^([a-z+]+:\/\/|[^/]+:)/i.test(origin)) return null;
  const page = new URL(url);
  const [, owner = "", repo = "", number] = /\/([^/]+)\/([^/]+)\/issues\/(\d{1,9})\/?$/.exec(page.pathname) ?? [];
  if (!number) return null;
  const own = locateForge({ kind: "gitea", origin });
  const site = (host: string): string => host.replace(/^(www|ssh)\./, "");
  const isOwn =
    site(new URL(own.apiUrl).hostname) === site(page.hostname) &&
    sameName(own.owner, owner) &&
    sameName(own.repo, repo);
  return isOwn ? Number(number) : null;
}

export function briefOfIssue({ title, body }: { title: string; body: string }): string {
  return `# ${title}\n\n${body}`;
}
