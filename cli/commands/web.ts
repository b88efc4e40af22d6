import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { MillwrightError } from "@/server/core/errors";
import { packageRoot } from "@/server/platform/paths";
import { createServerWithPreviews } from "@/server/previews/with-previews";
import { withInterruption } from "../instance/interruption";
import { reportReady } from "../instance/supervise";

/** Time for requests to finish. What is still open then is a stream, which the browser reopens by itself. */
const DRAIN_MS = 2000;

/** The web app's process, which `millwright start` supervises. */
export function web({ port, host }: { port: number; host: string }): Promise<void> {
  return withInterruption(async (interrupted) => {
    if (!existsSync(join(packageRoot(), process.env.MILLWRIGHT_DIST_DIR || ".next", "BUILD_ID"))) {
      throw new MillwrightError("unavailable", `The web app is not built. Run \`npm run build\` in ${packageRoot()}.`);
    }
    // Next's types make NODE_ENV read-only.
    const env: NodeJS.Dict<string> = process.env;
    env.NODE_ENV = "production";
    env.NEXT_TELEMETRY_DISABLED = "1";
    const { default: next } = await import("next");
    // Without a server of its own to watch, Next would take the previews' WebSockets from the real one.
    const app = next({ dir: packageRoot(), hostname: host, port, httpServer: createServer() });
    await app.prepare();
    const handle = app.getRequestHandler();
    const server = createServerWithPreviews((request, response) => {
      // Next keeps an address that the client names. Only a proxy may name one, and HTTPS means that there is one.
      if (!process.env.NEXTAUTH_URL?.startsWith("https:")) delete request.headers["x-forwarded-for"];
      void handle(request, response);
    });
    await once(server.listen(port, host), "listening");
    reportReady();
    await interrupted;
    await Promise.race([once(server.close(), "close"), setTimeout(DRAIN_MS)]);
  });
}
