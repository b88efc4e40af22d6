import { createServer, type RequestListener, type Server } from "node:http";
import { previewIdOf } from "./preview-address";

const load = (): Promise<typeof import("./serve-preview")> => import("./serve-preview");

/** One port for both: a request to a preview's origin never reaches the dashboard, nor the other way round. */
export function createServerWithPreviews(dashboard: RequestListener): Server {
  return createServer(async (request, response) => {
    const previewId = previewIdOf(request.headers.host);
    if (previewId) await (await load()).servePreview(previewId, request, response);
    else dashboard(request, response);
  }).on("upgrade", async (request, socket) => {
    socket.on("error", () => undefined);
    const previewId = previewIdOf(request.headers.host);
    if (previewId) await (await load()).upgradePreview(previewId, request, socket);
    else socket.destroy();
  });
}
