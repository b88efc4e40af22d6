import { z } from "zod";
import { isMillwrightError, MillwrightError, messageOf } from "@/server/core/errors";
import { apiRoot, credentialAdvice, type ModelEndpoint, variablesOf, withoutKey } from "@/server/core/models/endpoint";
import { parseModelId } from "@/server/core/models/model-id";
import { storable } from "@/server/core/text/storable";
import { authorizedFetch } from "../authorized-fetch";

const MAX_MEGABYTES = 16;
const MAX_PAGES = 20;
const MAX_MODELS = 5_000;

type Page = Record<string, unknown>;

/** Reads a connection's lists, all within one limit of time. */
export interface ListSource {
  access: ModelEndpoint;
  /** The address that the API's own paths follow. */
  root: string;
  /** With a `body`, it is a POST. Null where the server has no such page, or the account may not see it. */
  read(url: string, options?: { headers?: Record<string, string>; body?: object }): Promise<Page | null>;
}

async function readText(response: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    bytes += chunk.length;
    if (bytes > MAX_MEGABYTES * 2 ** 20) throw new Error(`its answer is over ${MAX_MEGABYTES} MB`);
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

function parsePage(text: string): Page | null {
  try {
    const json = JSON.parse(text);
    return Array.isArray(json) ? { data: json } : z.looseObject({}).parse(json);
  } catch {
    return null;
  }
}

/** Google answers a wrong key with 400, and AWS with 403, as it does a key that may call models but not list them. */
const WRONG_CREDENTIAL =
  /API[_ ]key[_ ](not valid|invalid|expired)|invalid api key|security token|signature|authentication failed/i;
/** Vertex lists only for an identity, and OpenAI only for a key with that scope. Both say so with 401. */
const MAY_NOT_LIST = /API keys are not supported|missing scopes/i;

export function openListSource(access: ModelEndpoint, timeLimitMs: number): ListSource {
  const { connection } = parseModelId(access.id);
  const names = variablesOf(access.id);
  const send = authorizedFetch(access);
  const signal = AbortSignal.timeout(timeLimitMs);
  const quote = (text: string): string => storable(withoutKey(text, access).slice(0, 300));

  const read: ListSource["read"] = async (url, { headers, body } = {}) => {
    const post = body && {
      method: "POST",
      body: JSON.stringify(body),
      headers: { "content-type": "application/json" },
    };
    const response = await send(url, { headers, signal, ...post });
    const { ok, status } = response;
    const text = await readText(response);
    const page = parsePage(text);
    if (ok) return page;
    const { message = text } = z.object({ message: z.string() }).safeParse(page?.error ?? page).data ?? {};
    const said = `${status}: ${quote(message)}`;
    if (status === 401 ? !MAY_NOT_LIST.test(text) : status < 404 && WRONG_CREDENTIAL.test(text)) {
      const { what, fix } = credentialAdvice(access);
      throw new MillwrightError("invalid", `${connection} refused the ${what} (${said}). ${fix}.`);
    }
    if (status === 408 || status === 429 || (status >= 500 && status !== 501)) throw new Error(said);
    return null;
  };

  return {
    access,
    root: apiRoot(access),
    read: (url, options) =>
      read(url, options).catch((error) => {
        if (isMillwrightError(error)) throw error;
        const cause = signal.aborted ? `no answer in ${timeLimitMs / 1000} s` : quote(messageOf(error.cause ?? error));
        throw new MillwrightError(
          "unavailable",
          `The models of ${connection} could not be listed (${cause}). Check that its server is up, and the address in Settings or ${names.baseUrl}.`,
        );
      }),
  };
}

/** The entries of an array that fit the schema. One odd entry does not spoil a list. */
export function entriesOf<Entry>(list: unknown, schema: z.ZodType<Entry>): Entry[] {
  return Array.isArray(list) ? list.slice(0, MAX_MODELS).flatMap((entry) => schema.safeParse(entry).data ?? []) : [];
}

interface PagedList<Entry> {
  url: string;
  headers?: Record<string, string>;
  /** The page's array. */
  field: string;
  entry: z.ZodType<Entry>;
  /** The query that asks for the next page. Its value is empty on the last. */
  next?(page: Page): [parameter: string, value: unknown];
}

/** Every page's entries. Null where there is no such list. */
export async function readPages<Entry>(source: ListSource, list: PagedList<Entry>): Promise<Entry[] | null> {
  const url = new URL(list.url);
  const entries: Entry[] = [];
  for (let count = 0; count < MAX_PAGES && entries.length < MAX_MODELS; count++) {
    const page = await source.read(url.href, { headers: list.headers });
    // Google leaves an empty array out.
    if (!page || (count === 0 && !Array.isArray(page[list.field]) && Object.keys(page).length > 0)) return null;
    entries.push(...entriesOf(page[list.field], list.entry));
    const [parameter = "", value] = list.next?.(page) ?? [];
    if (!value || typeof value !== "string" || value === url.searchParams.get(parameter)) break;
    url.searchParams.set(parameter, value);
  }
  return entries;
}
