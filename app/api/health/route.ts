import { liveWorkers } from "@/server/health/read-health";

/** For load balancers, so it needs no login. Without a worker the pages still serve, so that is no failure. */
export async function GET(): Promise<Response> {
  const workers = await liveWorkers().catch(() => null);
  const body = { status: workers ? "ok" : "no-database", workers: workers?.length ?? 0 };
  return Response.json(body, { status: workers ? 200 : 503, headers: { "Cache-Control": "no-store" } });
}
