import { createHash, randomUUID } from "node:crypto";
import { createReadStream, createWriteStream, statSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import PQueue from "p-queue";
import { z } from "zod";
import { MillwrightError, messageOf } from "@/server/core/errors";
import { gitAt } from "../url-remote";
import { type Address, isOwnServer, routesTo, urlOf, webAddress } from "./address";
import type { LfsPointer } from "./read-lfs-pointers";
import type { Servers } from "./servers";

type LfsObject = Pick<LfsPointer, "oid" | "size">;

const BATCH_SIZE = 100;
const MAX_ANSWER_BYTES = 5_000_000;
const ASK_TIMEOUT_MS = 60_000;
const DOWNLOAD_TIMEOUT_MS = 30 * 60_000;
const LFS_TYPE = "application/vnd.git-lfs+json";
const PUSH_THEM = "Push them with: git lfs push --all origin";

const downloadSchema = z.object({ href: z.url(), header: z.record(z.string(), z.string()).nullish() });
const batchSchema = z.object({
  objects: z.array(z.object({ oid: z.string(), actions: z.object({ download: downloadSchema.nullish() }).nullish() })),
});

/** Where the project's bare copy keeps an object. */
export function lfsFile(gitDir: string, oid: string): string {
  return join(gitDir, "lfs", oid);
}

export function holds(file: string, { size }: LfsObject): boolean {
  return statSync(file, { throwIfNoEntry: false })?.size === size;
}

async function* upTo(maxBytes: number, content: Readable, onChunk?: (chunk: Buffer) => void): AsyncIterable<Buffer> {
  let bytes = 0;
  for await (const chunk of content) {
    bytes += chunk.length;
    if (bytes > maxBytes) throw new MillwrightError("invalid", `The server sent more than was asked for. ${PUSH_THEM}`);
    onChunk?.(chunk);
    yield chunk;
  }
}

/** Keeps the content only if it is what the pointer names. */
async function store(gitDir: string, object: LfsObject, open: () => Readable): Promise<void> {
  const file = lfsFile(gitDir, object.oid);
  const draft = join(dirname(file), `tmp-${randomUUID()}`);
  await mkdir(dirname(file), { recursive: true });
  try {
    const hash = createHash("sha256");
    await pipeline(
      upTo(object.size, open(), (chunk) => hash.update(chunk)),
      createWriteStream(draft),
    );
    if (hash.digest("hex") !== object.oid || !holds(draft, object))
      throw new MillwrightError("invalid", `The content that came is not what the pointer names. ${PUSH_THEM}`);
    await rename(draft, file);
  } finally {
    await rm(draft, { force: true });
  }
}

/** Copies those of the objects that Git LFS holds in one of these git folders. A damaged one is passed over. */
export async function copyLfsObjects(gitDir: string, objects: LfsObject[], stores: string[]): Promise<void> {
  const copy = async (object: LfsObject): Promise<void> => {
    const { oid } = object;
    for (const file of stores.map((folder) => join(folder, "lfs", "objects", oid.slice(0, 2), oid.slice(2, 4), oid))) {
      if (!holds(lfsFile(gitDir, oid), object))
        await store(gitDir, object, () => createReadStream(file)).catch(() => {});
    }
  };
  await new PQueue({ concurrency: 8 }).addAll(objects.map((object) => () => copy(object)));
}

/** The LFS server of a repository, as Git LFS derives it. One that `.lfsconfig` gives as a web address is taken as it is. */
export function lfsEndpoint(
  address: Address,
  { isExact, origin }: { isExact: boolean; origin: Address | null },
): string {
  const url = urlOf(webAddress(routesTo(address, origin).at(-1) ?? address));
  return isExact ? url : `${url.replace(/\.git$/, "")}.git/info/lfs`;
}

/** The project's token, or else what the user's own credential helper has for that server. */
async function credentialFor(endpoint: string, { credentials }: Servers): Promise<string | undefined> {
  const asked = gitAt(
    endpoint,
    credentials,
  )({ args: ["credential", "fill"], input: `url=${endpoint}\n\n`, timeoutMs: ASK_TIMEOUT_MS });
  const answer = await asked.then(
    ({ stdout }) => String(stdout),
    () => "",
  );
  const [username, password] = ["username", "password"].map((key) => new RegExp(`^${key}=(.*)`, "m").exec(answer)?.[1]);
  return password && `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`;
}

function refusal(endpoint: string, status: number | undefined, isOwn: boolean): MillwrightError {
  if (status !== 401 && status !== 403 && status !== 404)
    return new MillwrightError("unavailable", `${endpoint} answered ${status}. Check that Git LFS works there.`);
  const fix = isOwn
    ? "Check that it serves Git LFS, and give the project a token that may read it."
    : "The project's credential goes only to its own host: add the project by the path of a clone that has these files.";
  return new MillwrightError("unauthorized", `${endpoint} answered ${status}. ${fix}`);
}

/** Downloads the objects through the batch API. It keeps those that it can, and then throws the first reason for the rest. */
export async function downloadLfsObjects(
  gitDir: string,
  { objects, endpoint, servers }: { objects: LfsObject[]; endpoint: string; servers: Servers },
): Promise<void> {
  const isOwn = isOwnServer(endpoint, servers.origin);
  const authorization = isOwn ? await credentialFor(endpoint, servers) : undefined;
  const credential = (url: string): object =>
    authorization && isOwnServer(url, servers.origin) ? { authorization } : {};

  async function ask(batch: LfsObject[]): Promise<z.infer<typeof batchSchema>["objects"]> {
    const asked = batch.map(({ oid, size }) => ({ oid, size }));
    const { answer } = await servers.send(new URL(`${endpoint}/objects/batch`), {
      headers: { accept: LFS_TYPE, "content-type": LFS_TYPE, ...credential(endpoint) },
      body: JSON.stringify({ operation: "download", transfers: ["basic"], objects: asked }),
      timeoutMs: ASK_TIMEOUT_MS,
    });
    const body = await text(upTo(MAX_ANSWER_BYTES, answer));
    if (answer.statusCode !== 200) throw refusal(endpoint, answer.statusCode, isOwn);
    try {
      return batchSchema.parse(JSON.parse(body)).objects;
    } catch {
      throw new MillwrightError("unavailable", `${endpoint} is not a Git LFS server. Check lfs.url in .lfsconfig.`);
    }
  }

  async function download(object: LfsObject, action?: z.infer<typeof downloadSchema> | null): Promise<void> {
    if (!action) throw new MillwrightError("not-found", `${endpoint} lacks the content. ${PUSH_THEM}`);
    const url = new URL(action.href);
    const given = Object.entries(action.header ?? {}).map(([name, value]) => [name.toLowerCase(), value]);
    // A link with a query is signed, and such servers refuse a second proof.
    const headers = { ...(url.search ? {} : credential(url.href)), ...Object.fromEntries(given) };
    const { answer } = await servers.send(url, { headers, timeoutMs: DOWNLOAD_TIMEOUT_MS });
    if (answer.statusCode === 200) return store(gitDir, object, () => answer);
    answer.destroy();
    throw refusal(url.origin, answer.statusCode, isOwn);
  }

  const errors: unknown[] = [];
  for (let at = 0; at < objects.length; at += BATCH_SIZE) {
    const batch = objects.slice(at, at + BATCH_SIZE);
    const actions = new Map((await ask(batch)).map(({ oid, actions }) => [oid, actions?.download]));
    await new PQueue({ concurrency: 8 }).addAll(
      batch.map((object) => () => download(object, actions.get(object.oid)).catch((error) => errors.push(error))),
    );
  }
  if (errors.length > 0) throw new MillwrightError("unavailable", messageOf(errors[0]));
}
