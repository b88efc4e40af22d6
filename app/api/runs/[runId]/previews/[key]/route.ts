import { apiRoute, NO_STORE } from "@/app/api/runs/download";

export const GET = apiRoute<"runId" | "key">(async ({ previews }, params) => {
  return new Response(null, { status: 303, headers: { ...NO_STORE, Location: await previews.link(params) } });
});
