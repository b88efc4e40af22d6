import { setTimeout } from "node:timers/promises";
import type pg from "pg";
import { logger } from "../logger";

export interface KeptConnection {
  /** The open connection; undefined while it is being made again. */
  current(): pg.Client | undefined;
  close(): Promise<void>;
}

interface KeepConnectedOptions {
  open(): Promise<pg.Client>;
  onReconnect?(): void;
}

/** Opens a connection, and opens another whenever it is lost. Only the first failure to open is thrown. */
export async function keepConnected({ open, onReconnect }: KeepConnectedOptions): Promise<KeptConnection> {
  const closing = new AbortController();
  let client: pg.Client | undefined;
  let reopening: Promise<void> | undefined;

  function adopt(opened: pg.Client): void {
    client = opened.once("end", () => {
      client = undefined;
      if (!closing.signal.aborted) reopening = reopen();
    });
  }

  async function reopen(): Promise<void> {
    logger.warn("Lost the connection to the database; reconnecting");
    for (let delay = 50; !closing.signal.aborted; delay = Math.min(delay * 2, 2000)) {
      try {
        await setTimeout(delay, undefined, { signal: closing.signal });
        adopt(await open());
        return onReconnect?.();
      } catch (err) {
        if (client) return logger.error({ err }, "Catching up after a reconnection failed");
        logger.debug({ err }, "The database is still out of reach");
      }
    }
  }

  adopt(await open());
  return {
    current: () => client,
    async close() {
      closing.abort();
      await reopening;
      await client?.end();
    },
  };
}
