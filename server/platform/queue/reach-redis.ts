import { MillwrightError, messageOf } from "@/server/core/errors";

const TIMEOUT_MS = 10_000;

/** The queue's own connections try for ever, and so would never report a wrong address or password. */
export async function reachRedis(url: string): Promise<void> {
  if (!/^rediss?:\/\//.test(url) || !URL.canParse(url))
    throw new MillwrightError("invalid", "REDIS_URL must look like redis://:PASSWORD@HOST:6379.");
  const { Redis } = await import("ioredis");
  const client = new Redis(url, { retryStrategy: null, connectTimeout: TIMEOUT_MS, commandTimeout: TIMEOUT_MS });
  try {
    await new Promise((resolve, reject) => client.on("error", reject).ping().then(resolve, reject));
  } catch (error) {
    throw new MillwrightError(
      "unavailable",
      `Cannot use the Redis that REDIS_URL names: ${messageOf(error)}. Correct it, or unset it everywhere.`,
    );
  } finally {
    client.disconnect();
  }
}
