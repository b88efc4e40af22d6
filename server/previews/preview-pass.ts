import { decode, encode } from "next-auth/jwt";
import { PREVIEW_MS } from "@/server/core/settings/preview";
import { can } from "@/server/core/team/permissions";
import { callerOfLogin } from "@/server/platform/auth/authenticate";
import { deriveKey } from "@/server/platform/secrets/key";

/** Where a link's pass is exchanged for a cookie's. */
export const ENTRY_PATH = "/.millwright/enter";
const SECONDS = { link: 60, cookie: PREVIEW_MS / 1_000 };
type Carrier = keyof typeof SECONDS;

/** Lets one login into one preview, and into nothing else. */
type Pass = { previewId: string; projectId: string; loginId: string; path: string };

export function sealPass(carrier: Carrier, { previewId, projectId, loginId, path }: Pass): Promise<string> {
  const token = { previewId, projectId, loginId, path };
  return encode({ token, secret: deriveKey(`preview-${carrier}`), maxAge: SECONDS[carrier] });
}

/** Reads the account each time, so that signing out or losing the project holds from the next request. */
export async function checkPass(carrier: Carrier, previewId: string, token: string | undefined): Promise<Pass | null> {
  const pass = (await decode({ token, secret: deriveKey(`preview-${carrier}`) }).catch(() => null)) as Pass | null;
  if (pass?.previewId !== previewId) return null;
  const caller = await callerOfLogin(pass.loginId);
  return caller && can(caller.role, "approve") && (caller.projectIds?.includes(pass.projectId) ?? true) ? pass : null;
}
