import { isUtf8 } from "node:buffer";
import { open, readFile, realpath, stat } from "node:fs/promises";
import { basename, dirname, relative, resolve, sep } from "node:path";
import { execa } from "execa";
import { attachmentsIn, checkCount, checkSize } from "@/server/core/attachments/attachment";
import { linksIn, localPathOf, replaceLinks } from "@/server/core/attachments/markdown-links";
import { MillwrightError } from "@/server/core/errors";
import { findCredentials } from "@/server/core/secrets/credentials";
import { imageTypeOf } from "@/server/core/text/image-type";
import type { Client } from "./client";

export interface AttachOptions {
  /** Files that the person named outright. No rule for links applies to them. */
  attach?: string[];
}

type Destination = { projectId: string } | { runId: string };

/** Null if git fails, as it does outside a checkout. */
async function askGit(cwd: string, ...args: string[]): Promise<string | null> {
  const { failed, stdout } = await execa("git", ["-c", "core.fsmonitor=", ...args], { cwd, reject: false });
  return failed ? null : stdout;
}

async function realFile(path: string): Promise<string | null> {
  const real = await realpath(path).catch(() => null);
  return real && (await stat(real)).isFile() ? real : null;
}

async function isImage(file: string): Promise<boolean> {
  const handle = await open(file);
  const { buffer } = await handle.read(Buffer.alloc(12)).finally(() => handle.close());
  return imageTypeOf(buffer) !== null;
}

/** Whether the checkout at `top` is the project's repository, or a clone of it. */
async function isProjects(top: string, client: Client, to: Destination): Promise<boolean> {
  const projectId = "runId" in to ? (await client.views.run.query(to)).head.projectId : to.projectId;
  const { origin } = await client.projects.get.query({ projectId });
  const ending = (address: string): string =>
    address
      .replace(/(\.git)?\/*$/, "")
      .split(/[/:]/)
      .slice(-2)
      .join("/");
  const remotes = (await askGit(top, "remote", "-v"))?.split("\n").map((line) => line.split(/\t| \(/)[1] ?? "");
  return [top, ...(remotes ?? [])].some((address) => ending(address) === ending(origin));
}

/**
 * Why a link may not pull this file in, or null if it may. The text may be someone else's, and what it pulls in goes
 * to a server and a model's provider. `file` is a real path, so a symbolic link cannot lead around these rules.
 */
async function whyNot(
  file: string,
  folder: string,
  isRepository: (top: string) => Promise<boolean>,
): Promise<string | null> {
  const top = await askGit(folder, "rev-parse", "--show-toplevel");
  const isPicture = await isImage(file);
  const isWithin = (root: string): boolean =>
    !relative(root, file)
      .split(sep)
      .some((part) => part.startsWith("."));
  const isTracked =
    top !== null && (await askGit(top, "ls-files", "--error-unmatch", "--", `:(literal)${file}`)) !== null;
  if (top && isTracked && !isPicture && (await isRepository(top)))
    return "it is in the repository, where agents read it";
  if (!isWithin(folder) && !(top && isPicture && isWithin(top))) return `it is hidden, or lies outside ${folder}`;
  if (isPicture) return null;
  if ((await askGit(dirname(file), "check-ignore", "--", file)) !== null) return "git ignores it";
  checkSize(file, (await stat(file)).size);
  const bytes = await readFile(file);
  return isUtf8(bytes) && findCredentials(bytes.toString()).length > 0 ? "it seems to hold a credential" : null;
}

/**
 * Uploads the files that the text links to and those that were named, and gives the text with links to the uploads.
 * Links start from `folder`. With null there, as for text from the web, none is followed.
 */
export async function attachFiles(
  client: Client,
  to: Destination,
  { text, folder = ".", attach = [] }: AttachOptions & { text: string; folder?: string | null },
): Promise<string> {
  const named = new Set<string>();
  for (const path of attach) {
    const file = await realFile(path);
    if (!file) throw new MillwrightError("not-found", `${path} is not a file. Check the path after --attach.`);
    named.add(file);
  }
  const links = folder === null ? [] : linksIn(text);
  const linked = new Map<string, string>();
  for (const [url, { isImage }] of new Map(links.map((link) => [link.url, link]))) {
    const path = localPathOf(url);
    if (folder === null || path === null || attachmentsIn(url).length > 0) continue;
    const file = await realFile(resolve(folder, path));
    if (!file && isImage) console.error(`Not attached: ${JSON.stringify(path)} is not a file.`);
    if (!file) continue;
    const reason = named.has(file)
      ? null
      : await whyNot(file, await realpath(folder), (top) => isProjects(top, client, to));
    if (reason) console.error(`Not attached: ${JSON.stringify(path)}, as ${reason}. --attach would send it.`);
    else linked.set(url, file);
  }

  const files = [...new Set([...linked.values(), ...named])];
  checkCount(files.length);
  for (const file of files) checkSize(file, (await stat(file)).size);
  const paths = new Map<string, string>();
  const unlinked: string[] = [];
  for (const file of files) {
    const base64 = await readFile(file, "base64");
    const { path, markdown } = await client.attachments.add.mutate({ ...to, name: basename(file), base64 });
    console.error(`Attached ${file}`);
    const urls = [...linked.keys()].filter((url) => linked.get(url) === file);
    for (const url of urls) paths.set(url, path);
    if (urls.length === 0) unlinked.push(markdown);
  }
  return [replaceLinks(text, links, paths), ...unlinked].join("\n\n");
}
