import { deriveKey } from "@/server/platform/secrets/key";

export const LOGIN_SECONDS = 30 * 24 * 3_600;

/** A browser shares a host's cookies among its ports, so each instance has a name of its own. */
export function loginCookie(): { name: string; secret: string } {
  return {
    name: `millwright-${deriveKey("login-cookie-name").slice(0, 8)}`,
    secret: deriveKey("login-cookie"),
  };
}
