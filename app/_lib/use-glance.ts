import { useQuery } from "@tanstack/react-query";
import { type Outputs, trpc } from "./trpc";

/** Asked for now and then rather than streamed, which leaves each page its one stream. */
export function useGlance(): Outputs["health"]["glance"] | undefined {
  return useQuery(trpc.health.glance.queryOptions(undefined, { refetchInterval: 10_000 })).data;
}
