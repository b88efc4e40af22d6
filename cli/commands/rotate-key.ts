import { hostname } from "node:os";
import { MillwrightError } from "@/server/core/errors";
import { liveWorkers } from "@/server/platform/queue/leases";
import { addKey, keyPath, secretKeys } from "@/server/platform/secrets/key";
import { resealSecrets } from "@/server/platform/secrets/reseal-secrets";
import { withInstance } from "../instance/with-instance";

/** A worker on another host would not see the new key in this one's file. */
async function refuseBesideOtherHosts(): Promise<void> {
  const other = (await liveWorkers()).find(({ host }) => host !== hostname());
  if (!other) return;
  throw new MillwrightError(
    "conflict",
    `A worker on ${other.host} would be left without the new key. Stop it first, or restart every process with ` +
      "MILLWRIGHT_SECRET_KEY set to NEW,OLD and run this with the same value.",
  );
}

export async function rotateKey(): Promise<void> {
  const fromEnvironment = Boolean(process.env.MILLWRIGHT_SECRET_KEY?.trim());
  if (fromEnvironment && secretKeys().length < 2) {
    throw new MillwrightError(
      "invalid",
      "The key comes from MILLWRIGHT_SECRET_KEY. Set that to NEW,OLD for every process, and run this again. " +
        "`openssl rand -hex 32` makes a new key.",
    );
  }
  const unreadable = await withInstance({ worker: false }, async () => {
    if (!fromEnvironment) {
      await refuseBesideOtherHosts();
      addKey();
    }
    return resealSecrets();
  });
  console.log(
    fromEnvironment
      ? "The secrets are sealed with the new key. Only earlier backups need the old one."
      : `The secrets are sealed with a new key, the first line of ${keyPath()}. Give it to workers on other machines.`,
  );
  if (unreadable.length > 0) {
    throw new MillwrightError(
      "unavailable",
      `No key here opens ${unreadable.join(", ")}. Enter them again in Settings.`,
    );
  }
}
