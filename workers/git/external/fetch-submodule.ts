import type { LookupAddress } from "node:dns";
import { join } from "node:path";
import { promisify } from "node:util";
import { getProxyForUrl } from "proxy-from-env";
import { MillwrightError, messageOf } from "@/server/core/errors";
import { createBareCopy } from "../create-bare-copy";
import { UPLOAD_PACK } from "../path-remote";
import { GitError, type GitOptions, gitText, runGit } from "../run-git";
import { explain, gitAt } from "../url-remote";
import { isOwnServer, routesTo, urlOf } from "./address";
import type { Servers } from "./servers";
import type { Source } from "./sources";

const MAX_MB = 1024;
const ASK_TIMEOUT_MS = 30_000;
const FETCH_TIMEOUT_MS = 15 * 60_000;
const FETCH = ["fetch", "--quiet", "--keep", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];
const REFS_PATH = "/info/refs?service=git-upload-pack";

interface GitServer {
  url: string;
  run(options: GitOptions): Promise<unknown>;
}

function localStore(store: string): GitServer {
  const config = { "remote.store.url": store, "remote.store.uploadpack": UPLOAD_PACK };
  return { url: "store", run: (options) => runGit({ ...options, config, env: { GIT_ALLOW_PROTOCOL: "file" } }) };
}

/** Git gets none of the user's settings or credentials, follows no redirect, and connects to the addresses that were checked. */
async function strangersServer(given: string, servers: Servers): Promise<GitServer> {
  const { url: moved, answer } = await servers.send(new URL(given + REFS_PATH), { timeoutMs: ASK_TIMEOUT_MS });
  answer.destroy();
  if (answer.statusCode === 401) {
    const fix = "Make it public or move it there, or add the project by the path of a clone that has its submodules.";
    const cause = `${given} is private or gone, and the project's credential goes only to its own host.`;
    throw new MillwrightError("unauthorized", `${cause} ${fix}`);
  }
  const url = moved.origin + moved.pathname.replace(/\/info\/refs$/, "");
  const { lookup } = await servers.wayTo(moved);
  const addresses = lookup ? ((await promisify(lookup)(moved.hostname, { all: true })) as LookupAddress[]) : [];
  const pinned = addresses.map(({ address, family }) => (family === 6 ? `[${address}]` : address)).join(",");
  const port = moved.port || (moved.protocol === "https:" ? 443 : 80);
  const config = {
    "http.followRedirects": "false",
    "http.proxy": getProxyForUrl(url),
    "http.curloptResolve": pinned && !moved.hostname.startsWith("[") ? `${moved.hostname}:${port}:${pinned}` : "",
  };
  const { GIT_SSL_CAINFO, SSL_CERT_FILE } = process.env;
  // Without HOME, curl looks the user's home folder up, and offers the logins in its .netrc.
  const env = { HOME: "/dev/null", GIT_ALLOW_PROTOCOL: "https:http", GIT_SSL_CAINFO: GIT_SSL_CAINFO ?? SSL_CERT_FILE };
  const run: GitServer["run"] = (options) =>
    runGit({ ...options, config, env }).catch((error) => {
      throw error instanceof GitError ? explain(given, error.detail) : error;
    });
  return { url, run };
}

/** Some servers give only what a branch or tag names, so those are fetched if the one commit is refused. */
async function download({ url, run }: GitServer, gitDir: string, commit: string): Promise<void> {
  const fetch = (...args: string[]): Promise<unknown> =>
    run({ gitDir, args: [...FETCH, ...args], timeoutMs: FETCH_TIMEOUT_MS });
  await fetch("--depth=1", "--", url, commit).catch((error) => {
    if (!/unadvertised|not our ref|shallow/.test(messageOf(error))) throw error;
    return fetch("--", url, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*");
  });
  const type = await gitText({ gitDir, args: ["cat-file", "-t", commit], allow: [128] });
  if (type !== "commit")
    throw new MillwrightError("not-found", `${url} lacks the commit ${commit}. Push that commit there.`);
}

async function checkSize(gitDir: string): Promise<void> {
  const kilobytes = /^size-pack: (\d+)/m.exec(await gitText({ gitDir, args: ["count-objects", "-v"] }))?.[1];
  if (Number(kilobytes) > MAX_MB * 1024)
    throw new MillwrightError(
      "invalid",
      `It is over the limit of ${MAX_MB} MB. Have setup download what the tests need.`,
    );
}

/** Where the project's bare copy keeps a submodule's commit. */
export function submoduleStore(gitDir: string, commit: string): string {
  return join(gitDir, "submodules", commit);
}

/** Makes `gitDir` from the first of the stores on this machine that has the commit. Says whether one had it. */
export async function copySubmodule(gitDir: string, commit: string, { stores }: Source): Promise<boolean> {
  for (const store of stores) {
    if ((await gitText({ gitDir: store, args: ["cat-file", "-t", commit], allow: [128] })) !== "commit") continue;
    await createBareCopy(gitDir, (draft) => download(localStore(store), draft, commit).then(() => checkSize(draft)));
    return true;
  }
  return false;
}

/** Makes `gitDir` from the submodule's server. If no route leads there, it throws the reason of the first. */
export async function downloadSubmodule(
  gitDir: string,
  { commit, address, servers }: { commit: string; address: NonNullable<Source["address"]>; servers: Servers },
): Promise<void> {
  const errors: unknown[] = [];
  for (const url of routesTo(address, servers.origin).map(urlOf)) {
    try {
      const server = isOwnServer(url, servers.origin)
        ? { url, run: gitAt(url, servers.credentials) }
        : await strangersServer(url, servers);
      return await createBareCopy(gitDir, (draft) => download(server, draft, commit).then(() => checkSize(draft)));
    } catch (error) {
      errors.push(error);
    }
  }
  throw errors[0];
}
