import { type IncomingHttpHeaders, type IncomingMessage, type ServerResponse, request as send } from "node:http";
import { type Duplex, pipeline } from "node:stream";
import { previewOrigin } from "./preview-address";
import { checkPass, ENTRY_PATH, sealPass } from "./preview-pass";
import { connectToPreview } from "./tunnel";

const COOKIE = "millwright-preview=";
/** The app has no network in its sandbox, and its pages load nothing from the viewer's either. */
const POLICY =
  "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; form-action 'self'; frame-ancestors 'self'";
const SIGNED_OUT = "Open this preview from its run's merge page, while you are signed in.";
const ENDED = "This preview has ended, or its app has stopped. Start another from the run's merge page.";

function refuse(response: ServerResponse, status: number, text: string): void {
  if (response.headersSent) response.destroy();
  else response.writeHead(status, { "content-type": "text/plain; charset=utf-8" }).end(text);
}

/** The headers for the app, which never sees the pass; or null, without a valid one. */
async function admit(previewId: string, request: IncomingMessage): Promise<IncomingHttpHeaders | null> {
  const { cookie = "", ...headers } = request.headers;
  const cookies = cookie.split(/; */);
  const token = cookies.find((each) => each.startsWith(COOKIE))?.slice(COOKIE.length);
  if (!(await checkPass("cookie", previewId, token))) return null;
  const others = cookies.filter((each) => !each.startsWith(COOKIE)).join("; ");
  return others ? { ...headers, cookie: others } : headers;
}

async function enter(previewId: string, token: string, response: ServerResponse): Promise<void> {
  const pass = await checkPass("link", previewId, token);
  if (!pass) return refuse(response, 401, SIGNED_OUT);
  const origin = previewOrigin(previewId);
  const secure = origin.startsWith("https:") ? "; Secure" : "";
  const cookie = `${COOKIE}${await sealPass("cookie", pass)}; Path=/; HttpOnly; SameSite=Lax${secure}`;
  response.writeHead(303, { "set-cookie": cookie, location: origin + pass.path }).end();
}

async function forward(previewId: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { method, url: path = "/" } = request;
  if (path.startsWith(`${ENTRY_PATH}?`)) return enter(previewId, path.slice(ENTRY_PATH.length + 1), response);
  const headers = await admit(previewId, request);
  if (!headers) return refuse(response, 401, SIGNED_OUT);
  const tunnel = await connectToPreview(previewId);
  if (response.closed) return void tunnel.destroy();
  response.once("close", () => tunnel.destroy());
  const answer = await new Promise<IncomingMessage>((resolve, reject) => {
    const options = { method, path, headers: { ...headers, connection: "close" }, createConnection: () => tunnel };
    request.pipe(send(options, resolve).on("error", reject));
  });
  const { connection, "set-cookie": cookies = [], "content-security-policy": ownPolicy = [], ...rest } = answer.headers;
  response.writeHead(answer.statusCode as number, {
    ...rest,
    "set-cookie": cookies.map((each) => each.replace(/;\s*domain\s*=[^;]*/gi, "")),
    "content-security-policy": [POLICY].concat(ownPolicy).join(", "),
    // A cache in front would show the page to people without a pass.
    "cache-control": "private, no-cache",
  });
  pipeline(answer, response, () => undefined);
}

/** Answers a request to a preview's own origin. */
export function servePreview(previewId: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
  return forward(previewId, request, response).catch(() => refuse(response, 502, ENDED));
}

/** The same for a WebSocket. */
export async function upgradePreview(previewId: string, request: IncomingMessage, socket: Duplex): Promise<void> {
  const headers = await admit(previewId, request).catch(() => null);
  const tunnel = headers && (await connectToPreview(previewId).catch(() => null));
  if (!tunnel) return void socket.destroy();
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
  tunnel.write(`GET ${request.url} HTTP/1.1\r\n${lines.join("")}\r\n`, "latin1");
  pipeline(socket, tunnel, socket, () => tunnel.destroy());
}
