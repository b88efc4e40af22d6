import { isMillwrightError } from "@/server/core/errors";
import { MAX_WEBHOOK_BYTES } from "@/server/core/forge/read-webhook";
import { receiveWebhook } from "@/server/forges/receive-webhook";
import { refusePost } from "@/server/platform/auth/refuse-post";
import { spendWebhook } from "@/server/platform/auth/request-rates";

export async function POST(
  request: Request,
  { params }: { params: Promise<{ projectId: string }> },
): Promise<Response> {
  const refusal = spendWebhook(request) ?? refusePost({ request, maxBytes: MAX_WEBHOOK_BYTES });
  if (refusal) return refusal;
  const { projectId } = await params;
  if (!/^\w{1,64}$/.test(projectId)) return new Response("There is no such project.", { status: 404 });
  try {
    const body = new Uint8Array(await request.arrayBuffer());
    const signature = request.headers.get("x-hub-signature-256");
    return new Response(await receiveWebhook({ projectId, body, signature }), { status: 202 });
  } catch (error) {
    if (!isMillwrightError(error)) throw error;
    return new Response(error.message, { status: error.code === "unauthorized" ? 401 : 400 });
  }
}
