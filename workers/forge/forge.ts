import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { MillwrightError } from "@/server/core/errors";
import { type ForgeKind, locateForge } from "@/server/core/forge/locate-forge";
import { siteOf } from "@/server/core/forge/uploads";
import type { Credentials } from "@/workers/git/repository";
import { Comments } from "./comments";
import type { Dialect } from "./dialect";
import { gitea } from "./gitea";
import { github } from "./github";
import { appAuth, type GithubApp, tokenAuth } from "./github-auth";
import { Issues } from "./issues";
import { PullRequests } from "./pull-requests";
import { repositoryShape } from "./shapes";
import { Uploads } from "./uploads";

export interface ForgeAccess {
  kind: ForgeKind;
  /** The repository's git URL. */
  origin: string;
  apiUrl?: string;
  token?: string;
  /** A GitHub App, in place of a token. */
  app?: GithubApp;
}

/** A forge remembers its replies, its rate limit and an App's token, so it outlives the job that opened it. */
const opened = new LRUCache<string, Forge>({ max: 200 });

function chooseDialect(settings: ForgeAccess): Dialect {
  const address = locateForge(settings);
  if (settings.kind === "github" && settings.app) return github(address, appAuth(address, settings.app));
  const token = settings.token?.trim() ?? "";
  if (!/^[\x21-\x7e]+$/.test(token)) {
    const fix = `Give the project one, or set ${settings.kind.toUpperCase()}_TOKEN.`;
    throw new MillwrightError("invalid", `The forge's token is missing, or holds characters that no token has. ${fix}`);
  }
  return settings.kind === "github" ? github(address, tokenAuth(address, token)) : gitea(address, token);
}

/**
 * One repository on a forge. Every act may be repeated, and then changes nothing. Text is neutralised on its way out.
 * Failures are MillwrightErrors; `unavailable` and `too-many` (see `retryTimeOf`) are worth trying again.
 */
export class Forge {
  readonly pulls: PullRequests;
  readonly issues: Issues;
  readonly comments: Comments;
  readonly uploads: Uploads;
  readonly gitCredentials: Credentials;
  private readonly origin: string;

  constructor(
    readonly dialect: Dialect,
    access: ForgeAccess,
  ) {
    this.origin = access.origin;
    this.uploads = new Uploads(dialect, { kind: access.kind, site: siteOf(locateForge(access).apiUrl) });
    this.pulls = new PullRequests(dialect);
    this.issues = new Issues(dialect);
    this.comments = new Comments(dialect);
    this.gitCredentials = dialect.gitCredentials;
  }

  /** Throws unless the credentials can write to the repository. */
  async checkAccess(): Promise<{ login: string }> {
    const login = await this.dialect.readLogin();
    const { archived, permissions } = await this.dialect.client.read(repositoryShape, "GET ~");
    if (archived) throw new MillwrightError("forbidden", `${this.origin} is archived. Unarchive it on the forge.`);
    // A repository does not report an App's permissions.
    if (!login.endsWith("[bot]") && !permissions?.push)
      throw new MillwrightError(
        "forbidden",
        `${login} may not write to ${this.origin}. Give that account write access.`,
      );
    return { login };
  }
}

/** Makes no request. */
export function openForge(settings: ForgeAccess): Forge {
  const key = createHash("sha256").update(JSON.stringify(settings)).digest("hex");
  const forge = opened.get(key) ?? new Forge(chooseDialect(settings), settings);
  opened.set(key, forge);
  return forge;
}
