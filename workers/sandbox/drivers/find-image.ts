import { text } from "node:stream/consumers";
import type Docker from "dockerode";
import { MillwrightError, messageOf } from "@/server/core/errors";
import { guestFolder, guestScript } from "@/workers/sandbox/process/guest-script";
import { hashOf } from "../store/hash-of";
import { connectEngine, ignoreMissing } from "./engine";

const IMAGE_NAME = /^[a-z0-9][\w.-]*(:\d+)?(\/[a-z0-9][\w.-]*)*(:\w[\w.-]*)?(@sha256:[0-9a-f]{64})?$/;

/** Pulls the image if the engine lacks it. With no name it is the base image, which is built. */
export async function findImage(socket: string, name: string | undefined): Promise<Docker.ImageInspectInfo> {
  const tag = name ?? `millwright-sandbox:${hashOf(guestScript("Dockerfile")).slice(0, 12)}`;
  if (!IMAGE_NAME.test(tag)) {
    throw new MillwrightError("invalid", `"${tag}" is not an image name. Write one such as node:22-bookworm.`);
  }
  const engine = await connectEngine(socket);
  const present = await engine.getImage(tag).inspect().catch(ignoreMissing);
  if (present) return present;

  const fetching = name
    ? engine.pull(tag)
    : engine.buildImage({ context: guestFolder(), src: ["Dockerfile"] }, { t: tag });
  const progress = await fetching.then(text, ignoreMissing).catch(messageOf);
  const fetched = await engine.getImage(tag).inspect().catch(ignoreMissing);
  if (fetched) return fetched;
  const reason = (progress ?? "no such image").trim().split("\n").at(-1);
  const fix = name ? "Check its name, or pull it by hand if it needs a login." : "Set MILLWRIGHT_IMAGE to use another.";
  throw new MillwrightError(
    "unavailable",
    `The image ${tag} could not be ${name ? "pulled" : "built"}: ${reason} ${fix}`,
  );
}
