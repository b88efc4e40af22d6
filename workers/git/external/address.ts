import { posix } from "node:path";

/** A repository on a server. Its URL is `base` followed by `path`. */
export interface Address {
  /** Such as `https://host/` or `git@host:`. It never holds a password. */
  base: string;
  path: string;
  scheme: string;
  hostname: string;
  port: string;
}

const SCHEMES = ["https", "http", "ssh", "git"];
const SCP_LIKE = /^((?:\w[\w.-]*@)?(\w[\w.-]*|\[[\da-f:]+\]):)(?!:)(.+)$/i;
const MAX_LENGTH = 2048;

export function isRelative(url: string): boolean {
  return /^\.\.?(\/|$)/.test(url);
}

export function isWeb({ scheme }: Address): boolean {
  return scheme.startsWith("http");
}

export function urlOf({ base, path }: Address): string {
  return base + path;
}

/** Null for a path that leaves its server's root, that a program could take for an option, or that starts a query. */
function withPath(address: Omit<Address, "path">, given: string): Address | null {
  const path = posix.normalize(given).replace(/\/$/, "");
  return /^(-|\.\.?(\/|$)|$)|[\p{Cc}?#\\]/u.test(path) ? null : { ...address, path };
}

/** Null for anything but a repository on a server: a path, a `file:` URL, a remote helper. */
export function parseAddress(text: string): Address | null {
  if (text.length > MAX_LENGTH) return null;
  if (!text.includes("://")) {
    const [, base, hostname, path] = SCP_LIKE.exec(text) ?? [];
    return base && hostname && path
      ? withPath({ base, scheme: "ssh", hostname: hostname.toLowerCase(), port: "" }, path)
      : null;
  }
  if (!URL.canParse(text)) return null;
  const { protocol, username, password, host, hostname, port, pathname, search, hash } = new URL(text);
  const scheme = protocol.slice(0, -1).replace(/^(git\+ssh|ssh\+git)$/, "ssh");
  if (!SCHEMES.includes(scheme) || !/^[\w[]/.test(hostname) || search || hash) return null;
  // Over http the name may itself be a token.
  const user = scheme === "ssh" && !password && /^\w/.test(username) ? `${username}@` : "";
  const base = `${scheme}://${user}${host}/`;
  return withPath({ base, scheme, hostname: hostname.toLowerCase(), port }, pathname.replace(/^\/+/, ""));
}

/** What a `url` of `.gitmodules` names, in a repository that is at `parent`. */
export function resolveAddress(url: string, parent: Address | null): Address | null {
  if (!isRelative(url)) return parseAddress(url);
  return parent && withPath(parent, posix.join(parent.path, url));
}

/** Where the server's web side is. Forges serve a repository under the same path over ssh and https. */
export function webAddress(address: Address): Address {
  if (isWeb(address)) return address;
  const { hostname, path } = address;
  return { base: `https://${hostname}/`, path: path.replace(/^\/+/, ""), scheme: "https", hostname, port: "" };
}

/** Whether a URL is on the origin's own server, which alone gets the project's credential. */
export function isOwnServer(url: string, origin: Address | null): boolean {
  return origin !== null && [origin, webAddress(origin)].some(({ base }) => url.startsWith(base));
}

/**
 * The ways to a repository, best first. One on the origin's host is asked for as the origin is, however its URL is
 * written. Any other is asked for over the web, since ssh would offer the worker's keys to a host that a stranger named.
 */
export function routesTo(address: Address, origin: Address | null): Address[] {
  const isOnOrigin =
    origin?.hostname === address.hostname && (origin.scheme !== address.scheme || origin.port === address.port);
  if (!origin || !isOnOrigin) return [webAddress(address)];
  const own = { ...origin, path: isWeb(origin) ? address.path.replace(/^\/+/, "") : address.path };
  return isWeb(own) ? [own] : [own, webAddress(address)];
}
