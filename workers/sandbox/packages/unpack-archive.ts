import { Readable, Transform } from "node:stream";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { MB } from "../process/follow-command";

const MAX_FILES = 20;
const MAX_FILE_BYTES = 5 * MB;
const MAX_UNPACKED_BYTES = 500 * MB;

type FileFilter = (path: string, size: number) => boolean;

async function unzip(archive: Buffer, isTaken: FileFilter): Promise<[string, Uint8Array][]> {
  const { unzipSync } = await import("fflate");
  return Object.entries(
    unzipSync(archive, { filter: ({ name, size, originalSize }) => isTaken(name, Math.max(size, originalSize)) }),
  );
}

async function untar(archive: Buffer, isTaken: FileFilter): Promise<[string, Uint8Array][]> {
  const { default: tar } = await import("tar-stream");
  const files: [string, Uint8Array][] = [];
  let bytes = 0;
  const limit = new Transform({
    transform(chunk, _, done) {
      bytes += chunk.length;
      done(bytes > MAX_UNPACKED_BYTES ? new Error(`It unpacks to over ${MAX_UNPACKED_BYTES / MB} MB`) : null, chunk);
    },
  });
  const reader = tar.extract().on("entry", ({ name, size = 0, type }, content, next) => {
    if (type !== "file" || !isTaken(name, size)) content.on("end", next).resume();
    else buffer(content).then((file) => next(void files.push([name, file])), next);
  });
  await pipeline(Readable.from([archive]), createGunzip({ chunkSize: MB }), limit, reader);
  return files;
}

/** Reads a few small files from a zip or a gzipped tar, in memory. `root` is by default the archive's one top folder. */
export async function unpackArchive(archive: Buffer, wanted: RegExp, root?: string): Promise<Map<string, string>> {
  const below = (path: string): string =>
    root === undefined ? path.replace(/^(\.\/)?[^/]*\//, "") : path.slice(root.length);
  let count = 0;
  const isTaken: FileFilter = (path, size) =>
    size <= MAX_FILE_BYTES && wanted.test(below(path)) && ++count <= MAX_FILES;
  const files = await (archive.toString("latin1", 0, 2) === "PK" ? unzip : untar)(archive, isTaken);
  return new Map(files.map(([path, bytes]) => [below(path), new TextDecoder().decode(bytes)]));
}
