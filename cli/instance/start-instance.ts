import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { noteInstanceUrl } from "@/server/platform/auth/instance-url";
import { joinFleet } from "@/server/platform/queue/join-fleet";
import { deriveKey } from "@/server/platform/secrets/key";
import { chooseAddress } from "./choose-address";
import { openDatabase } from "./open-database";
import { commandPath, type Supervised, supervise } from "./supervise";

export interface StartOptions {
  /** 0 picks a free one. */
  port: number;
  host?: string;
  worker?: boolean;
}

interface Instance {
  url: string;
  /** The one-time link that makes the owner's account, until there is an owner. */
  setupUrl: string | null;
  /** Stops the processes with that signal, by default that of Ctrl+C. */
  stop(signal?: NodeJS.Signals): Promise<void>;
}

/** Starts the database, the web app and a worker, and resolves once all are ready. */
export async function startInstance({ host = "127.0.0.1", worker = true, ...wanted }: StartOptions): Promise<Instance> {
  const { port, url } = await chooseAddress({ port: wanted.port, host });
  const database = await openDatabase();
  const children: Supervised[] = [];
  async function stop(signal: NodeJS.Signals = "SIGINT"): Promise<void> {
    // The worker first, so that the dashboard stays up while it drains.
    for (const child of children.toReversed()) await child.stop(signal);
    await database.release();
  }

  try {
    await joinFleet({ mayReplaceKey: true });
    process.env.NEXTAUTH_URL = url;
    process.env.NEXTAUTH_SECRET = deriveKey("logins");
    noteInstanceUrl(url);
    children.push(supervise(["web", "--port", String(port), "--host", host]));
    if (worker) children.push(supervise(["worker"]));
    const [setupPath] = await Promise.all([
      promisify(execFile)(process.execPath, [commandPath(), "setup-path"]).then(({ stdout }) => stdout.trim()),
      ...children.map((child) => child.ready),
    ]);
    return { url, setupUrl: setupPath ? url + setupPath : null, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
