import { lookup } from "node:dns/promises";
import { Agent, buildConnector, fetch } from "undici";
import { z } from "zod";
import { isMillwrightError, MillwrightError, messageOf } from "@/server/core/errors";
import { MAX_BRIEF_CHARACTERS } from "@/server/core/run/plan/brief";
import { decodeText } from "@/server/core/text/decode-text";
import { defineJob } from "@/workers/runtime/define-job";
import { mayReach } from "@/workers/sandbox/gateway/rules";

const MAX_BYTES = 4 * MAX_BRIEF_CHARACTERS;

/** Connects to the very address that was checked, on each redirect too. */
function guardedConnector(allowPrivate: boolean): buildConnector.connector {
  const connect = buildConnector({});
  return (options, callback) => {
    const { hostname } = options;
    lookup(hostname).then(
      ({ address }) => {
        if (mayReach({ hostname, address, permission: allowPrivate ? "named" : "matched" })) {
          return connect({ ...options, hostname: address }, callback);
        }
        callback(new Error("it is a private address, which only an admin may fetch"), null);
      },
      () => callback(new Error(`the host ${hostname} is unknown`), null),
    );
  };
}

export async function downloadBrief({ url, allowPrivate }: { url: string; allowPrivate: boolean }): Promise<string> {
  const dispatcher = new Agent({ connect: guardedConnector(allowPrivate), maxResponseSize: MAX_BYTES });
  const refusal = (cause: string): MillwrightError =>
    new MillwrightError("invalid", `The brief at ${url} cannot be read: ${cause}.`);
  try {
    const response = await fetch(url, { dispatcher, signal: AbortSignal.timeout(20_000) });
    if (!response.ok)
      throw refusal(`the server answered ${response.status}. Give a public address, or save the text to a file`);
    if (response.headers.get("content-type")?.includes("text/html"))
      throw refusal("it is a web page. Give the address of the raw Markdown");
    return decodeText(await response.arrayBuffer(), `The brief at ${url}`);
  } catch (error) {
    throw isMillwrightError(error) ? error : refusal(messageOf((error as Error).cause ?? error));
  } finally {
    await dispatcher.destroy();
  }
}

export const fetchBrief = defineJob({
  payload: z.object({ url: z.string(), allowPrivate: z.boolean() }),
  run: downloadBrief,
});
