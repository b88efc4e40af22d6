import PQueue from "p-queue";
import pg from "pg";
import { logger } from "../logger";
import { untilClosed } from "./close-database";
import { type KeptConnection, keepConnected } from "./keep-connected";
import { connect, databaseUrl } from "./pool";

interface Subscription {
  channel: string;
  onNotify(payload: string): void;
  /** Notifications sent while the connection was down are lost, so read again whatever they announce. */
  onReconnect?(): void;
}

interface Listener {
  subscriptions: Set<Subscription>;
  connection?: Promise<KeptConnection>;
  /** A connection takes one LISTEN or UNLISTEN at a time. */
  commands: PQueue;
}

/** Resolves once notifications on the channel will be heard. Call the result to stop listening. */
export async function listen(options: Subscription): Promise<() => void> {
  const listener = untilClosed<Listener>(
    "listener",
    () => ({ subscriptions: new Set(), commands: new PQueue({ concurrency: 1 }) }),
    async ({ connection }) => (await connection?.catch(() => undefined))?.close(),
  );
  listener.connection ??= keepConnected({
    open: () => open(listener),
    onReconnect: () => tell(listener, (each) => each.onReconnect?.()),
  }).catch((error) => {
    listener.connection = undefined;
    throw error;
  });
  const connection = await listener.connection;

  function send(command: "LISTEN" | "UNLISTEN"): Promise<unknown> {
    // A failure means a lost connection, and the next one listens to every subscribed channel.
    return listener.commands
      .add(async () => connection.current()?.query(`${command} ${pg.escapeIdentifier(options.channel)}`))
      .catch(() => undefined);
  }

  const subscription = { ...options };
  listener.subscriptions.add(subscription);
  await send("LISTEN");
  return () => {
    listener.subscriptions.delete(subscription);
    if (![...listener.subscriptions].some(({ channel }) => channel === options.channel)) void send("UNLISTEN");
  };
}

async function open(listener: Listener): Promise<pg.Client> {
  const client = await connect(databaseUrl());
  client.on("notification", ({ channel, payload = "" }) =>
    tell(listener, (each) => (each.channel === channel ? each.onNotify(payload) : undefined)),
  );
  // A Set's iterator also visits what is added meanwhile.
  for (const { channel } of listener.subscriptions) await client.query(`LISTEN ${pg.escapeIdentifier(channel)}`);
  return client;
}

/** One subscriber's failure must not silence the others. */
function tell({ subscriptions }: Listener, call: (subscription: Subscription) => void): void {
  for (const subscription of [...subscriptions]) {
    (async () => call(subscription))().catch((err) =>
      logger.error({ err, channel: subscription.channel }, "A listener failed"),
    );
  }
}
