import { createHmac } from "node:crypto";

/** Every scripted server has the same key, as a vendor's signatures outlive a restart. */
const KEY = "scripted-model";

/** Stands for these values, in URL-safe base64. To verify a signature, make it again. */
export function sign(...values: unknown[]): string {
  return `signature-${createHmac("sha256", KEY).update(JSON.stringify(values)).digest("base64url").slice(0, 22)}`;
}
