import { hkdfSync, randomBytes } from "node:crypto";
import { join } from "node:path";
import { MillwrightError } from "@/server/core/errors";
import { homeDir } from "../paths";
import { readOrCreatePrivateFile, writePrivateFile } from "./private-file";

const MIN_KEY_LENGTH = 32;

export function keyPath(): string {
  return join(homeDir(), "secret-key");
}

export function generateKey(): string {
  return randomBytes(32).toString("hex");
}

/** The key in use, then earlier ones, which only unseal. Read on each use, so a rotation is seen at once. */
export function secretKeys(): [string, ...string[]] {
  const given = process.env.MILLWRIGHT_SECRET_KEY?.trim();
  const [current = "", ...older] = (given || readOrCreatePrivateFile(keyPath(), generateKey)).split(/[\s,]+/);
  if (current.length < MIN_KEY_LENGTH) {
    throw new MillwrightError(
      "invalid",
      `${given ? "MILLWRIGHT_SECRET_KEY" : keyPath()} must hold a key of at least ${MIN_KEY_LENGTH} characters. ` +
        "Use the instance's own key, or for a new instance the output of `openssl rand -hex 32`.",
    );
  }
  return [current, ...older];
}

/** Puts a new key in use. The earlier ones stay in the file, since earlier backups need them. */
export function addKey(): void {
  writePrivateFile(keyPath(), [generateKey(), ...secretKeys()].join("\n"));
}

/** 32 bytes in hex, the same in every process of the instance and unrelated to any other purpose's. */
export function deriveKey(purpose: string, key: string = secretKeys()[0]): string {
  return Buffer.from(hkdfSync("sha256", key, "millwright", purpose, 32)).toString("hex");
}
