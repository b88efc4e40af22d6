import type { IncomingMessage } from "node:http";
import { unescape as unescapeText } from "node:querystring";
import ipaddr from "ipaddr.js";
import type { Registry } from "@/workers/sandbox/workspace/workspace";

/** `named`: an entry spells the host out. `matched`: only a wildcard covers it. */
export type HostPermission = "named" | "matched" | "refused";

/** A server may decode these, and so leave the folder that the path starts with. */
const MAY_LEAVE_FOLDER = /%2f|%5c|%2e|%25|;/i;

/**
 * An entry is `name`, `name:port`, `*.name` or a URL. Without a port it covers 80 and 443. One that ends in `/*`, such
 * as `name/folder/*`, covers only what lies in that folder.
 */
export function permissionFor(target: URL, entries: string[]): HostPermission {
  const isInFolder = ({ pathname }: URL): boolean =>
    !/.\/\*$/.test(pathname) ||
    (target.pathname.startsWith(pathname.slice(0, -1)) && !MAY_LEAVE_FOLDER.test(target.pathname));
  return permissionAmong(target, parseEntries(entries).filter(isInFolder));
}

/** As `permissionFor`, for some path on the host. */
export function permissionForHost(target: URL, entries: string[]): HostPermission {
  return permissionAmong(target, parseEntries(entries));
}

/** Whether the request may have chosen where it is redirected to, by naming that host or by climbing out of a folder. */
export function steersRedirect(from: URL, to: URL): boolean {
  const asked = unescapeText(unescapeText(from.pathname + from.search)).toLowerCase();
  return asked.includes(to.hostname) || /\.\.[/\\]/.test(asked);
}

function parseEntries(entries: string[]): URL[] {
  return entries
    .map((entry) => entry.trim())
    .flatMap((entry) => URL.parse(entry.includes("://") ? entry : `any://${entry}`) ?? []);
}

function permissionAmong(target: URL, entries: URL[]): HostPermission {
  const covering = entries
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
export function mayReach(request: { hostname: string; address: string; permission: HostPermission }): boolean {
  const { hostname, address, permission } = request;
  const range = ipaddr.process(address).range();
  if (permission !== "named") return permission === "matched" && range === "unicast";
  return range !== "linkLocal" || hostname === address;
}

export type RequestHead = Pick<IncomingMessage, "method" | "headers">;

function isPlainRead({ method }: RequestHead): boolean {
  return method === "GET" || method === "HEAD";
}

/** Publishing and pushing need other methods. Git fetches with a POST. */
export function isRead(request: RequestHead, target: URL): boolean {
  const isGitFetch =
    request.method === "POST" &&
    target.pathname.endsWith("/git-upload-pack") &&
    request.headers["content-type"] === "application/x-git-upload-pack-request";
  return isPlainRead(request) || isGitFetch;
}

/** Any path on a registry's host gets its credential, as packages often lie beside the index. A POST could write, so it gets none. */
export function credentialFor(request: RequestHead, target: URL, registries: Registry[]): { authorization?: string } {
  const onHost = registries.filter(({ url }) => new URL(url).origin === target.origin);
  const registry = onHost.find(({ url }) => target.href.startsWith(url)) ?? onHost[0];
  if (!registry || !isPlainRead(request)) return {};
  const { username, password } = registry;
  const basic = Buffer.from(`${username}:${password}`).toString("base64");
  return { authorization: username ? `Basic ${basic}` : `Bearer ${password}` };
}
