function isCrossSite({ headers }: Request): boolean {
  const site = headers.get("sec-fetch-site");
  if (site) return site !== "same-origin" && site !== "none";
  // Over plain HTTP a browser sends only Origin. A request with neither is not a browser's.
  const origin = headers.get("origin");
  const host = headers.get("x-forwarded-host") ?? headers.get("host");
  return origin !== null && !(URL.canParse(origin) && new URL(origin).host === host);
}

/** The refusal for a POST that another site made a browser send, or whose body is too large to read. */
export function refusePost({ request, maxBytes }: { request: Request; maxBytes: number }): Response | null {
  if (request.method !== "POST") return null;
  if (isCrossSite(request)) return new Response("Requests from other sites are refused.", { status: 403 });
  const length = request.headers.get("content-length");
  if (length === null) return new Response("Send a Content-Length header.", { status: 411 });
  return Number(length) > maxBytes
    ? new Response(`This is too large. Send at most ${maxBytes.toLocaleString("en-US")} bytes.`, { status: 413 })
    : null;
}
