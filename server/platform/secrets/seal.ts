import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import { MillwrightError } from "@/server/core/errors";
import { deriveKey, secretKeys } from "./key";

const CIPHER = "aes-256-gcm";

function cipherKey(key: string): Buffer {
  return Buffer.from(deriveKey("seal", key), "hex");
}

export function seal(text: string): string {
  const nonce = randomBytes(12);
  const cipher = createCipheriv(CIPHER, cipherKey(secretKeys()[0]), nonce);
  const body = Buffer.concat([cipher.update(text, "utf8"), cipher.final()]);
  return `v1.${Buffer.concat([nonce, cipher.getAuthTag(), body]).toString("base64url")}`;
}

/** Null if none of our keys opens it. */
export function tryUnseal(sealed: string): string | null {
  const bytes = Buffer.from(sealed.slice("v1.".length), "base64url");
  for (const key of secretKeys()) {
    try {
      const decipher = createDecipheriv(CIPHER, cipherKey(key), bytes.subarray(0, 12), { authTagLength: 16 });
      decipher.setAuthTag(bytes.subarray(12, 28));
      return Buffer.concat([decipher.update(bytes.subarray(28)), decipher.final()]).toString("utf8");
    } catch {
      // Sealed with another key; try the next.
    }
  }
  return null;
}

export function unseal(sealed: string): string {
  const text = tryUnseal(sealed);
  if (text === null) throw sealedElsewhereError();
  return text;
}

export function sealedElsewhereError(): MillwrightError {
  return new MillwrightError(
    "unavailable",
    "A stored secret was sealed with another key. Set MILLWRIGHT_SECRET_KEY to the contents of the `secret-key` " +
      "file in the instance's MILLWRIGHT_HOME, or enter the secret again in Settings.",
  );
}
