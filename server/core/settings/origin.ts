import { MillwrightError } from "@/server/core/errors";

export interface Origin {
  kind: "path" | "url";
  origin: string;
  /** The repository's own name, for a project's first title. */
  name: string;
}

const MAX_LENGTH = 2048;
const SCHEMES = ["https:", "http:", "ssh:", "git:", "file:"];
const SCP_LIKE = /^(?:[^@/:]+@)?(\[[^\]/]+\]|[^@/:]+):(.*)$/;
const EXAMPLE = "Give a folder's path, or a URL such as https://host/team/repo.git or git@host:team/repo.git.";

/** Messages never repeat the text, which may hold a password. */
function refuse(cause: string, fix = EXAMPLE): never {
  throw new MillwrightError("invalid", `${cause} ${fix}`);
}

function refusePassword(): never {
  refuse("The repository's URL holds a password or token.", "Take it out, and give it as the project's credential.");
}

function nameOf(path: string): string {
  const last = path.split(/[/:]/).findLast((part) => part !== "" && part !== "." && part !== "..");
  return last?.replace(/\.git$/, "") || "repository";
}

function parsePath(text: string): Origin {
  const origin = text
    .replace(/\/+/g, "/")
    .replace(/(.)\/$/, "$1")
    .replace(/(.)\/\.git$/, "$1");
  return { kind: "path", origin, name: nameOf(origin) };
}

function parseFileUrl(url: URL): Origin {
  if (url.host) refuse("A file:// URL cannot name another machine.");
  try {
    return parsePath(decodeURIComponent(url.pathname));
  } catch {
    refuse("The repository's URL is not valid.");
  }
}

function parseUrl(text: string): Origin {
  if (!URL.canParse(text)) refuse("The repository's URL is not valid.");
  const url = new URL(text);
  if (!SCHEMES.includes(url.protocol)) refuse("Repositories are reached over https, http, ssh or git only.");
  if (url.protocol === "file:") return parseFileUrl(url);
  // Over http a token can stand in the user's place, so only a name that could be a person's is kept.
  const tokenAsUser = url.protocol !== "ssh:" && /^(gh[a-z]_|github_pat_|glpat-)|^.{32,}$/.test(url.username);
  if (url.password || tokenAsUser) refusePassword();
  if (url.search || url.hash) refuse("The repository's URL cannot have a part after ? or #.");
  if (!url.hostname || url.hostname.startsWith("-") || url.username.startsWith("-")) {
    refuse("The repository's URL has no valid host.");
  }
  return { kind: "url", origin: url.href.replace(/\/+$/, ""), name: nameOf(url.pathname) };
}

/** Reads what a person typed for a repository, and refuses whatever git could take as an option or a program. */
export function parseOrigin(input: string): Origin {
  const text = input.trim();
  if (!text) refuse("No repository was named.");
  if (text.length > MAX_LENGTH) refuse(`The repository's address is over ${MAX_LENGTH} characters.`);
  if (/\p{Cc}/u.test(text)) refuse("The repository's address holds a line break or control character.");
  if (text.startsWith("-")) refuse("A repository's address cannot start with a dash.");
  if (/^[\w+.-]*::/.test(text)) refuse("Git remote helpers, such as ext::, are not allowed.");
  if (/^[a-z][\w+.-]*:\/\//i.test(text)) return parseUrl(text);
  if (/^[^@/:]+:[^/]*@[^/:]+[:/]/.test(text)) refusePassword();

  const [, host, path] = SCP_LIKE.exec(text) ?? [];
  if (host === undefined) return parsePath(text);
  if (!path || /^\[?-/.test(host) || path.startsWith("-")) refuse("The repository's ssh address is not valid.");
  return { kind: "url", origin: text.replace(/([^:/])\/+$/, "$1"), name: nameOf(path) };
}
