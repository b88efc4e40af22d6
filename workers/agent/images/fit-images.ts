import { join } from "node:path";
import { execa } from "execa";
import PQueue from "p-queue";
import type { Image, ResultTurn, Turn } from "@/server/core/agents/turn";
import { packageRoot } from "@/server/platform/paths";

const MAX_IMAGES_IN_RESULT = 10;
const MAX_PIECES = 4;
const MAX_CONVERSATION_MB = 100;
const TIME_LIMIT_MS = 60_000;

type Fitted = { problem: string } | { width: number; height: number; isShrunk: boolean; pieces: Omit<Image, "name">[] };

const queue = new PQueue({ concurrency: 2 });

/** The decoder is native, and the bytes come from a sandbox. So it has a process of its own, with no environment. */
async function decode(images: Image[]): Promise<Fitted[]> {
  if (images.length === 0) return [];
  const script = join(packageRoot(), "workers/agent/images/decoder-process.cjs");
  const maxPieces = Math.min(MAX_PIECES, Math.floor(MAX_IMAGES_IN_RESULT / images.length));
  const input = JSON.stringify(images.map(({ base64 }) => base64));
  const options = { input, extendEnv: false, timeout: TIME_LIMIT_MS, killSignal: "SIGKILL", reject: false } as const;
  const { failed, stdout } = await queue.add(() => execa(process.execPath, [script, String(maxPieces)], options));
  return failed ? [] : JSON.parse(stdout);
}

function describe(
  { name }: Image,
  fitted: Fitted = { problem: "the decoder gave up on it" },
): { note?: string; images: Image[] } {
  if ("problem" in fitted) return { note: `[${name} cannot be shown: ${fitted.problem}.]`, images: [] };
  const { width, height, isShrunk, pieces } = fitted;
  const isCut = pieces.length > 1;
  const how = [isShrunk && "scaled down", isCut && `in ${pieces.length} pieces, from the top`].filter(Boolean);
  return {
    note: how.length > 0 ? `[${name} is ${width} by ${height} pixels. It comes ${how.join(" and ")}.]` : undefined,
    images: pieces.map((piece, index) => ({ name: isCut ? `${name} (piece ${index + 1})` : name, ...piece })),
  };
}

export function imagesIn(turns: readonly Turn[]): Image[] {
  return turns.flatMap((turn) => (turn.kind === "result" && turn.images) || []);
}

/** A tool's result with images that no provider refuses for their size or damage, and a note on each that was changed. */
export async function fitImages(result: ResultTurn, earlier: readonly Turn[]): Promise<ResultTurn> {
  const { images: given = [], ...rest } = result;
  if (given.length === 0) return rest;
  const keptBytes = imagesIn(earlier).reduce((sum, { base64 }) => sum + base64.length, 0);
  const isFull = keptBytes > MAX_CONVERSATION_MB * 1024 * 1024;
  const taken = given.slice(0, isFull ? 0 : MAX_IMAGES_IN_RESULT);
  const decoded = await decode(taken);
  const fitted = taken.map((image, index) => describe(image, decoded[index]));
  const limit = isFull ? `a conversation holds ${MAX_CONVERSATION_MB} MB` : `a result holds ${MAX_IMAGES_IN_RESULT}`;
  const leftOut = given.length > taken.length && `[Images left out: ${given.length - taken.length}, as ${limit}.]`;
  const images = fitted.flatMap((each) => each.images);
  const output = [rest.output, ...fitted.map(({ note }) => note), leftOut].filter(Boolean).join("\n");
  return { ...rest, output, ...(images.length > 0 && { images }) };
}
