import {
  createTRPCClient,
  httpLink,
  httpSubscriptionLink,
  splitLink,
  type TRPCClient,
  TRPCClientError,
  unstable_localLink,
} from "@trpc/client";
import { EventSource } from "eventsource";
import superjson from "superjson";
import type { RootRouter } from "@/server/api/root-router";
import { MillwrightError, messageOf } from "@/server/core/errors";
import { PROVIDER_VARIABLES } from "@/server/core/models/providers";
import type { WorkerNeed } from "../instance/ensure-worker";

export type Client = TRPCClient<RootRouter>;

export function isRemote(): boolean {
  return Boolean(process.env.MILLWRIGHT_TOKEN);
}

async function remotely<T>(task: (client: Client) => Promise<T>): Promise<T> {
  const url = process.env.MILLWRIGHT_URL?.replace(/\/+$/, "");
  if (!url)
    throw new MillwrightError(
      "invalid",
      "MILLWRIGHT_TOKEN is set, but not MILLWRIGHT_URL. Set that to the dashboard's address.",
    );
  const headers = { authorization: `Bearer ${process.env.MILLWRIGHT_TOKEN?.trim()}` };
  const endpoint = { url: `${url}/api/trpc`, transformer: superjson };
  const link = splitLink<RootRouter>({
    condition: ({ type }) => type === "subscription",
    true: httpSubscriptionLink({
      ...endpoint,
      EventSource,
      eventSourceOptions: { fetch: (to, init) => fetch(to, { ...init, headers: { ...init?.headers, ...headers } }) },
    }),
    false: httpLink({ ...endpoint, headers }),
  });
  const client = createTRPCClient<RootRouter>({ links: [link] });
  return task(client).catch((error) => {
    if (!(error instanceof TRPCClientError) || error.data) throw error;
    throw new MillwrightError(
      "unavailable",
      `No Millwright answers at ${url}. Check MILLWRIGHT_URL, and that the instance is running.`,
    );
  });
}

/** Advice to set a model's variable misleads where the work is another process's, as this shell may well have it set. */
async function sayWhoseVariables(error: unknown): Promise<never> {
  const message = messageOf(error);
  if (!["MILLWRIGHT_MODEL", ...PROVIDER_VARIABLES].some((variable) => message.includes(variable))) throw error;
  if (!isRemote() && !(await (await import("../instance/standing-worker")).hasStandingWorker())) throw error;
  throw new MillwrightError(
    "invalid",
    `${message}\nThe running instance does this work, with the variables that it was started with and not this shell's. Use its Settings → Models, or restart it with them.`,
  );
}

/** The same operations as the browser has: over HTTP where MILLWRIGHT_TOKEN is set, and otherwise in this process. */
export async function withClient<T>(
  { worker }: { worker: WorkerNeed },
  task: (client: Client) => Promise<T>,
): Promise<T> {
  if (isRemote()) return remotely(task).catch(sayWhoseVariables);
  const { withInstance } = await import("../instance/with-instance");
  const [{ rootRouter }, { localContext }] = await Promise.all([
    import("@/server/api/root-router"),
    import("@/server/platform/trpc/context"),
  ]);
  let cause: unknown;
  // The router hides an unforeseen error from a browser, but whoever is at this terminal may read it.
  const link = unstable_localLink({
    router: rootRouter,
    transformer: superjson,
    createContext: async () => localContext(),
    onError: ({ error }) => (cause = error.cause ?? error),
  });
  return withInstance({ worker }, () =>
    task(createTRPCClient<RootRouter>({ links: [link] }))
      .catch((error) => {
        throw error instanceof TRPCClientError && error.data?.code === "INTERNAL_SERVER_ERROR" ? cause : error;
      })
      .catch((error) => (worker ? sayWhoseVariables(error) : Promise.reject(error))),
  );
}
