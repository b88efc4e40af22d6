import { createHash, randomBytes } from "node:crypto";

/** A token is 256 random bits, so a fast hash is enough to make a copy of the database useless. */
export function hashToken(token: string): string {
  return createHash("sha256").update(token).digest("hex");
}

export function newToken(prefix = ""): { token: string; tokenHash: string } {
  const token = prefix + randomBytes(32).toString("hex");
  return { token, tokenHash: hashToken(token) };
}
