import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { isWithin } from "@/workers/sandbox/drivers/system-mounts";
import { resolveOrigin } from "../resolve-origin";
import { gitText } from "../run-git";
import { type Address, isRelative, parseAddress, resolveAddress } from "./address";

/** Where the objects of one repository, the project's or a submodule's, may be had. */
export interface Source {
  /** Git folders on this machine. */
  stores: string[];
  /** The folders on this machine from which its relative URLs start. */
  folders: string[];
  address: Address | null;
}

/** For a project that was added by its path, the address is that of the checkout's remote. */
export async function projectSource(text: string): Promise<Source> {
  const { kind, origin } = resolveOrigin(text);
  if (kind === "url") return { stores: [], folders: [], address: parseAddress(origin) };
  if (!existsSync(origin)) return { stores: [], folders: [], address: null };
  const read = (...args: string[]): Promise<string> => gitText({ cwd: origin, args, allow: [1, 128] });
  const [stores, remotes] = await Promise.all([
    read("rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir"),
    read("config", "--get-regexp", "^remote\\..*\\.url$"),
  ]);
  const url = (/^remote\.origin\.url (.*)/m.exec(remotes) ?? /^\S+ (.*)/.exec(remotes))?.[1];
  return {
    stores: [...new Set(stores.split("\n").filter(Boolean))],
    folders: [realpathSync(origin)],
    address: url ? parseAddress(url) : null,
  };
}

function realFolder(path: string): string[] {
  try {
    return statSync(path).isDirectory() ? [realpathSync(path)] : [];
  } catch {
    return [];
  }
}

const isRepository = (gitDir: string): boolean => ["HEAD", "objects"].every((name) => existsSync(join(gitDir, name)));

/**
 * The sources of a submodule of `parent`. On this machine those are git's own stores in the `checkout`, and the
 * checkout's siblings. A tracked folder is never one, however much it looks like a repository: a stranger wrote its config.
 */
export function submoduleSource(
  { name, path, url }: { name: string; path: string; url: string },
  { parent, checkout }: { parent: Source; checkout: string | undefined },
): Source {
  const address = resolveAddress(url, parent.address);
  if (!checkout) return { stores: [], folders: [], address };
  const isInside = (folder: string): boolean => isWithin(folder, checkout);
  const isSibling = (folder: string): boolean => folder !== checkout && dirname(folder) === dirname(checkout);
  const modules = parent.stores
    .flatMap((store) => realFolder(join(store, "modules")))
    .flatMap((folder) => realFolder(join(folder, name)).filter((store) => isWithin(store, folder)));
  const checkedOut = parent.folders.flatMap((folder) =>
    realFolder(join(folder, path)).filter((real) => isWithin(real, folder)),
  );
  const named = (isRelative(url) ? parent.folders : [])
    .map((folder) => resolve(folder, url))
    .flatMap((folder) => [folder, folder.replace(/\.git$/, "")])
    .flatMap(realFolder)
    .filter((folder) => isInside(folder) || isSibling(folder));
  const folders = [...new Set([...checkedOut, ...named])];
  const ownStores = folders.flatMap((folder) =>
    isSibling(folder) && !existsSync(join(folder, ".git"))
      ? [folder]
      : realFolder(join(folder, ".git")).filter((store) => store === join(folder, ".git")),
  );
  return { stores: [...new Set([...modules, ...ownStores])].filter(isRepository), folders, address };
}
