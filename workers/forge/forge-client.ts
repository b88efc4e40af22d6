import { request } from "@octokit/request";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import type { ForgeAddress } from "@/server/core/forge/locate-forge";
import {
  explainFailure,
  explainRefusal,
  ForgeError,
  type ForgeRefusal,
  rateLimited,
  retryTimeOf,
} from "./forge-errors";

type RouteParameters = Record<string, unknown>;
type ForgeReply = { data: unknown; headers: ForgeRefusal["headers"] };

/** Routes are Octokit's, such as "GET /user". One that starts with `~` is under the repository: "GET ~/pulls". */
export interface ForgeClient {
  send(route: string, parameters?: RouteParameters): Promise<unknown>;
  read<T>(shape: z.ZodType<T>, route: string, parameters?: RouteParameters): Promise<T>;
  /** Every page. `key` names the list in a reply that is an object. */
  list<T>(shape: z.ZodType<T>, route: string, parameters?: RouteParameters, key?: string): Promise<T[]>;
  readLogEnd(route: string, parameters: RouteParameters): Promise<string>;
}

const TIMEOUT_MS = 30_000;
const PAGE_SIZE = 100;
const MAX_PAGES = 200;
const LOG_BYTES = 50 * 1024;

export const octokit = request.defaults({
  headers: { "user-agent": "millwright" },
  request: {
    fetch: (url: string, init: RequestInit) => fetch(url, { ...init, signal: AbortSignal.timeout(TIMEOUT_MS) }),
  },
});

export function createClient(options: {
  address: ForgeAddress;
  pageSizeName?: "limit";
  authorization(): Promise<string>;
}): ForgeClient {
  const { address, pageSizeName = "per_page", authorization } = options;
  const { host } = new URL(address.apiUrl);
  // An unchanged reply costs nothing of GitHub's rate limit.
  const replies = new LRUCache<string, ForgeReply>({
    maxSize: 8_000_000,
    sizeCalculation: (reply) => JSON.stringify(reply).length,
  });
  let limitedUntil = 0;

  async function call(
    short: string,
    parameters: RouteParameters = {},
    parseSuccessResponseBody = true,
  ): Promise<ForgeReply> {
    if (Date.now() < limitedUntil) throw rateLimited(host, limitedUntil);
    const route = short.replace("~", `/repos/${address.owner}/${address.repo}`);
    const isRead = route.startsWith("GET ");
    const key = JSON.stringify([route, parameters]);
    const known = replies.get(key);
    const { url } = octokit.endpoint(route, { baseUrl: address.apiUrl, ...parameters });
    const what = `${route.split(" ")[0]} ${new URL(url).pathname}`;
    try {
      const { status, data, headers } = await octokit(route, {
        baseUrl: address.apiUrl,
        ...parameters,
        headers: { authorization: await authorization(), ...(known && { "if-none-match": known.headers.etag }) },
        // Following a redirect can turn a write into a read that seems to succeed.
        request: { redirect: isRead ? "follow" : "manual", parseSuccessResponseBody },
      });
      if (status >= 300) throw explainRefusal(host, what, { status, headers, said: "" });
      if (isRead && headers.etag && parseSuccessResponseBody) replies.set(key, { data, headers });
      return { data, headers };
    } catch (error) {
      if (known && (error as { status?: number }).status === 304) return known;
      const explained = explainFailure(host, what, error);
      limitedUntil = retryTimeOf(explained) ?? limitedUntil;
      throw explained;
    }
  }

  function check<T>(shape: z.ZodType<T>, route: string, data: unknown): T {
    const parsed = shape.safeParse(data);
    if (parsed.success) return parsed.data;
    const fix = "Check the kind of forge and its API address.";
    throw new ForgeError("unavailable", `${host} gave an unexpected reply to ${route.replace("~", "")}. ${fix}`);
  }

  return {
    send: async (route, parameters) => (await call(route, parameters)).data,
    read: async (shape, route, parameters) => check(shape, route, (await call(route, parameters)).data),

    async list(shape, route, parameters, key) {
      const all = [];
      for (let page = 1; page <= MAX_PAGES; page++) {
        const { data, headers } = await call(route, { ...parameters, page, [pageSizeName]: PAGE_SIZE });
        const listed = key ? check(z.looseObject({}), route, data)[key] : data;
        const items = check(z.array(shape).nullable(), route, listed) ?? [];
        all.push(...items);
        // Gitea picks its own page size and often sends no links. A full page from the cache may have gained a next one.
        const mayHaveMore = items.length >= (pageSizeName === "limit" && !headers.link ? 1 : PAGE_SIZE);
        if (!mayHaveMore && !String(headers.link).includes('rel="next"')) return all;
      }
      const cause = `${host} has over ${MAX_PAGES} pages for ${route.replace("~", "")}.`;
      throw new ForgeError("invalid", `${cause} Close or remove some of what it lists.`);
    },

    async readLogEnd(route, parameters) {
      const { data } = await call(route, parameters, false);
      let end = Buffer.alloc(0);
      try {
        for await (const chunk of data as AsyncIterable<Uint8Array>)
          end = Buffer.concat([end, chunk]).subarray(-LOG_BYTES);
      } catch (error) {
        throw explainFailure(host, "a request for a log", error);
      }
      return new TextDecoder().decode(end);
    },
  };
}
