import { MillwrightError } from "@/server/core/errors";
import { instanceUrl } from "@/server/platform/auth/instance-url";

/** Previews are subdomains of this. Browsers share a host's cookies among its ports, so another port would not do. */
function previewDomain(): URL | null {
  const given = process.env.MILLWRIGHT_PREVIEW_URL?.trim();
  if (given) return /^https?:\/\/[a-z][^/]*\/?$/i.test(given) ? URL.parse(given) : null;
  const { protocol, hostname, port } = new URL(instanceUrl());
  const isLocal = protocol === "http:" && ["127.0.0.1", "localhost", "[::1]"].includes(hostname);
  return isLocal ? new URL(`http://preview.localhost:${port}`) : null;
}

export function previewOrigin(previewId: string): string {
  const domain = previewDomain();
  if (domain) return `${domain.protocol}//${previewId}.${domain.host}`;
  throw new MillwrightError(
    "unavailable",
    "Previews need a domain of their own. Set MILLWRIGHT_PREVIEW_URL to an address such as https://previews.example.net, whose subdomains lead to this instance.",
  );
}

/** The preview that a request's Host header names, if any. */
export function previewIdOf(host = ""): string | null {
  const [, previewId, domain] = /^([0-9a-f]{32})\.([^:]+)/.exec(host) ?? [];
  return previewId && domain === previewDomain()?.hostname ? previewId : null;
}
