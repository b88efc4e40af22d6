import { useQuery } from "@tanstack/react-query";
import { type Outputs, trpc } from "./trpc";

/** The inbox count and the state of the instance. They are polled, so that no page needs a second stream. */
export function useGlance(): Outputs["health"]["glance"] | undefined {
  return useQuery(trpc.health.glance.queryOptions(undefined, { refetchInterval: 10_000 })).data;
}
