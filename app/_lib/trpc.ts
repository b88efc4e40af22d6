import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";
import {
  createTRPCClient,
  httpBatchLink,
  httpLink,
  httpSubscriptionLink,
  isTRPCClientError,
  splitLink,
} from "@trpc/client";
import type { inferRouterInputs, inferRouterOutputs } from "@trpc/server";
import { createTRPCOptionsProxy } from "@trpc/tanstack-react-query";
import { toast } from "sonner";
import superjson from "superjson";
import type { RootRouter } from "@/server/api/root-router";

export type Inputs = inferRouterInputs<RootRouter>;
export type Outputs = inferRouterOutputs<RootRouter>;

declare module "@tanstack/react-query" {
  interface Register {
    mutationMeta: {
      /** A toast on success. */
      success?: string;
      /** The caller shows the error itself, so no toast does. */
      inlineError?: boolean;
    };
  }
}

export function errorCode(error: unknown): string | undefined {
  return isTRPCClientError<RootRouter>(error) ? error.data?.code : undefined;
}

/** Set on the refusal of an edit that would undo someone else's. */
export function overwriteOf(error: unknown): string | undefined {
  return isTRPCClientError<RootRouter>(error) ? error.data?.overwrite : undefined;
}

export function errorText(error: { message: string }): string {
  const unanswered = isTRPCClientError(error) && !error.data;
  return unanswered ? "Millwright does not answer. Check that it is running, and try again." : error.message;
}

/** Leaves for the sign-in page if the error says that the login has ended. */
export function leaveIfSignedOut(error: unknown): void {
  if (errorCode(error) !== "UNAUTHORIZED") return;
  const here = location.pathname + location.search;
  location.replace(here === "/" ? "/login" : `/login?next=${encodeURIComponent(here)}`);
}

// One shared client is safe: queries run only in the browser, never while the server renders.
export const queryClient: QueryClient = new QueryClient({
  defaultOptions: {
    queries: { staleTime: 2_000, networkMode: "always", retry: (count, error) => count < 2 && !errorCode(error) },
    mutations: { networkMode: "always" },
  },
  queryCache: new QueryCache({ onError: leaveIfSignedOut }),
  mutationCache: new MutationCache({
    onSuccess(_data, _input, _result, { meta }) {
      if (meta?.success) toast.success(meta.success, { id: meta.success });
    },
    onError(error, _input, _result, { meta }) {
      leaveIfSignedOut(error);
      // An earlier "Saved" beside a refusal would read as this act's.
      if (meta?.success) toast.dismiss(meta.success);
      if (!meta?.inlineError) toast.error(errorText(error));
    },
    // Queries are refetched after a failure too, which often means that someone else acted first.
    onSettled: () => void refetchAll(),
  }),
});

/** Options for a query that is read once, is never refetched, and is forgotten when its component goes. */
export const READ_ONCE = { meta: { immutable: true }, staleTime: Infinity, gcTime: 0 };

export function refetchAll(): Promise<void> {
  return queryClient.invalidateQueries({ predicate: (query) => query.meta?.immutable !== true });
}

/** Awaits a request that a button has sent. Its outcome shows as a toast, like that of any other mutation. */
export function act(request: Promise<unknown>, success?: string): void {
  const mutation = queryClient.getMutationCache().build(queryClient, { mutationFn: () => request, meta: { success } });
  // The cache's `onError` has already shown the failure.
  mutation.execute(undefined).catch(() => {});
}

const endpoint = { url: "/api/trpc", transformer: superjson };

export const trpcClient = createTRPCClient<RootRouter>({
  links: [
    splitLink({
      condition: (operation) => operation.type === "subscription",
      true: httpSubscriptionLink(endpoint),
      false: splitLink({
        // A batch is answered whole, so a call that waits for an outside service goes alone.
        condition: (operation) => operation.context.isSlow === true,
        true: httpLink({ ...endpoint, methodOverride: "POST" }),
        false: httpBatchLink({ ...endpoint, methodOverride: "POST", maxItems: 20 }),
      }),
    }),
  ],
});

export const trpc = createTRPCOptionsProxy<RootRouter>({ client: trpcClient, queryClient });
