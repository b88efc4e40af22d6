import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { MillwrightError } from "@/server/core/errors";
import { locateForge } from "@/server/core/forge/locate-forge";
import { canWrite, comments } from "./comments";
import type { Dialect } from "./dialect";
import type { Forge, ForgeAccess } from "./forge";
import { gitea } from "./gitea";
import { github } from "./github";
import { appAuth, tokenAuth } from "./github-auth";
import { issues } from "./issues";
import { pullRequests } from "./pull-requests";
import { repositoryShape } from "./shapes";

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

function createForge(settings: ForgeAccess): Forge {
  const dialect = chooseDialect(settings);
  return {
    ...pullRequests(dialect),
    ...issues(dialect),
    ...comments(dialect),
    gitCredentials: dialect.gitCredentials,
    canWrite: (login) => canWrite(dialect, login),

    async checkAccess() {
      const login = await dialect.readLogin();
      const { default_branch, archived, permissions } = await dialect.client.read(repositoryShape, "GET ~");
      if (archived)
        throw new MillwrightError("forbidden", `${settings.origin} is archived. Unarchive it on the forge.`);
      // A repository does not report an App's permissions.
      if (!login.endsWith("[bot]") && !permissions?.push) {
        throw new MillwrightError(
          "forbidden",
          `${login} may not write to ${settings.origin}. Give that account write access.`,
        );
      }
      return { login, defaultBranch: default_branch };
    },
  };
}

/** Makes no request. */
export function openForge(settings: ForgeAccess): Forge {
  const key = createHash("sha256").update(JSON.stringify(settings)).digest("hex");
  const forge = opened.get(key) ?? createForge(settings);
  opened.set(key, forge);
  return forge;
}
