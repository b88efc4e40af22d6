import ipaddr from "ipaddr.js";

export const PUBLIC_REGISTRIES = [
  ...["registry.npmjs.org", "registry.yarnpkg.com", "repo.yarnpkg.com", "nodejs.org"],
  ...["pypi.org", "files.pythonhosted.org"],
  ...["crates.io", "index.crates.io", "static.crates.io"],
  // The Go proxy redirects to Google's storage for large modules.
  ...["proxy.golang.org", "sum.golang.org", "storage.googleapis.com"],
  ...["repo.maven.apache.org", "repo1.maven.org", "plugins.gradle.org", "plugins-artifacts.gradle.org"],
];

/** `named`: an entry spells the host out. `matched`: only a wildcard covers it. */
export type Standing = "named" | "matched" | "refused";

/** An entry is `name`, `name:port`, `*.name` or a URL. Without a port it covers 80 and 443. */
export function standingOf(target: URL, entries: string[]): Standing {
  const covering = entries
    .map((entry) => entry.trim())
    .map((entry) => (entry.includes("://") ? entry : `any://${entry}`))
    .filter((entry) => URL.canParse(entry))
    .map((entry) => new URL(entry))
    .filter(({ port }) => (port ? [port] : ["80", "443"]).includes(portOf(target)))
    .map(({ hostname }) => hostname.toLowerCase());
  if (target.hostname.includes("*")) return "refused";
  if (covering.includes(target.hostname)) return "named";
  return covering.some((name) => name.startsWith("*.") && target.hostname.endsWith(name.slice(1)))
    ? "matched"
    : "refused";
}

function portOf({ port, protocol }: URL): string {
  return port || (protocol === "https:" ? "443" : "80");
}

/** A private address needs its host named. A link-local one, where clouds keep credentials, needs the address named. */
export function mayReach(request: { hostname: string; address: string; standing: Standing }): boolean {
  const { hostname, address, standing } = request;
  const range = ipaddr.process(address).range();
  if (standing !== "named") return standing === "matched" && range === "unicast";
  return range !== "linkLocal" || hostname === address;
}

/** Publishing and pushing need other methods. Git fetches with a POST. */
export function isRead(method: string | undefined, target: URL): boolean {
  return method === "GET" || method === "HEAD" || (method === "POST" && target.pathname.endsWith("/git-upload-pack"));
}
