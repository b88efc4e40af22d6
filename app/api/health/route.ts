import { liveWorkers } from "@/server/platform/queue/leases";

/** For load balancers, so it needs no login. Without a worker the pages still serve, so that is no failure. */
export async function GET(): Promise<Response> {
  const workers = await liveWorkers().catch(() => null);
  const up = workers !== null;
  const body = { status: up ? "ok" : "no-database", workers: workers?.length ?? 0 };
  return Response.json(body, { status: up ? 200 : 503, headers: { "Cache-Control": "no-store" } });
}
