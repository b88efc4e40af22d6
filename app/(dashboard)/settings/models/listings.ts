import { type UseQueryOptions, useQueries } from "@tanstack/react-query";
import PQueue from "p-queue";
import { type Outputs, queryClient, trpcClient } from "@/app/_lib/trpc";
import type { ListedModel } from "@/server/core/models/listed-model";
import { parseModelId } from "@/server/core/models/model-id";
import { nameProblem } from "@/server/core/models/unknown-name";
import type { Connection, ModelsPageData } from "./parts";

export type Listing = Outputs["models"]["list"];

/** A browser has six connections to the server, and providers that are slow to answer must not take them all. */
const turns = new PQueue({ concurrency: 3 });

const keyOf = (connection: string): string[] => ["model-listing", connection];

/** Asks the provider, so it goes in no batch, and is not asked again after each save. */
export function listingOptions({ connection, isChosen, problem }: Connection): UseQueryOptions<Listing> {
  return {
    queryKey: keyOf(connection),
    queryFn: () => turns.add(() => trpcClient.models.list.query({ connection }, { context: { isSlow: true } })),
    enabled: isChosen && !problem,
    meta: { immutable: true },
    staleTime: 5 * 60_000,
    retry: false,
  };
}

export function forgetListing(connection: string): void {
  void queryClient.resetQueries({ queryKey: keyOf(connection) });
}

/** What the page has been told of a connection's models so far. */
export function listedSoFar(connection: string): ListedModel[] | null {
  return queryClient.getQueryData<Listing>(keyOf(connection))?.models ?? null;
}

export function usableModels(listing: Listing | undefined): ListedModel[] {
  return listing?.models?.filter(({ stage }) => stage !== "retired") ?? [];
}

/** The ids of all the connected providers' models that can do an agent's work. */
export function useListedIds({ connections }: ModelsPageData): string[] {
  const chosen = connections.filter(({ isChosen }) => isChosen);
  const listings = useQueries({ queries: chosen.map(listingOptions) });
  return chosen.flatMap(({ connection }, index) =>
    usableModels(listings[index]?.data).flatMap(({ name, facts }) =>
      facts.callsTools === false ? [] : `${connection}:${name}`,
    ),
  );
}

const warnedOf = new Set<string>();

/** Refuses a name that its provider does not list, but only once: a list may lack an alias, or a model that is new. */
export function requireListed(ids: (string | null | undefined)[]): void {
  const problems = [...new Set(ids)].flatMap((id) => {
    if (!id || warnedOf.has(id)) return [];
    const problem = nameProblem({ id }, listedSoFar(parseModelId(id).connection));
    // The server refuses a name that is surely wrong, each time.
    return problem && !problem.isSure ? { id, text: problem.text } : [];
  });
  if (problems.length === 0) return;
  for (const { id } of problems) warnedOf.add(id);
  throw new Error([...problems.map(({ text }) => text), "Nothing was saved. Save again to use it anyway."].join("\n"));
}
