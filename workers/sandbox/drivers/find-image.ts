import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { MillwrightError, messageOf } from "@/server/core/errors";
import { guestFolder, guestScript } from "@/workers/sandbox/process/guest-script";
import { hashOf } from "../store/hash-of";
import { callEngine, type Engine } from "./engine";

export interface Image {
  Id: string;
  Architecture: string;
  Config: { Env?: string[] | null };
}

const IMAGE_NAME = /^[a-z0-9][\w.-]*(:\d+)?(\/[a-z0-9][\w.-]*)*(:\w[\w.-]*)?(@sha256:[0-9a-f]{64})?$/;

/** Pulls the image if the engine lacks it. With no name it is the base image, which is built. */
export async function findImage(engine: Engine, name: string | undefined): Promise<Image> {
  const tag = name ?? `millwright-sandbox:${hashOf(guestScript("Dockerfile")).slice(0, 12)}`;
  if (!IMAGE_NAME.test(tag)) {
    throw new MillwrightError("invalid", `"${tag}" is not an image name. Write one such as node:22-bookworm.`);
  }
  const inspect = (): Promise<string | null> => callEngine(engine, { method: "GET", path: `/images/${tag}/json` });
  const present = await inspect();
  if (present) return JSON.parse(present);

  const progress = await (name ? pull(engine, tag) : build(engine, tag)).catch(messageOf);
  const fetched = await inspect();
  if (fetched) return JSON.parse(fetched);
  const reason = (progress ?? "no such image").trim().split("\n").at(-1);
  const fix = name ? "Check its name, or pull it by hand if it needs a login." : "Set MILLWRIGHT_IMAGE to use another.";
  throw new MillwrightError(
    "unavailable",
    `The image ${tag} could not be ${name ? "pulled" : "built"}: ${reason} ${fix}`,
  );
}

function pull(engine: Engine, name: string): Promise<string | null> {
  // With no tag, the engine would pull every one.
  const fromImage = /:[^/]+$/.test(name) ? name : `${name}:latest`;
  return callEngine(engine, { method: "POST", path: `/images/create?${new URLSearchParams({ fromImage })}` });
}

async function build(engine: Engine, tag: string): Promise<string | null> {
  const archive = ["-cf", "-", "--no-xattrs", "-C", guestFolder(), "Dockerfile"];
  const { stdout } = await promisify(execFile)("tar", archive, { encoding: "buffer" });
  return callEngine(engine, { method: "POST", path: `/build?t=${tag}`, body: stdout });
}
