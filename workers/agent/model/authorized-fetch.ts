import { type ModelEndpoint, providerOf, signInOf } from "@/server/core/models/endpoint";
import type { Provider } from "@/server/core/models/providers";
import { fetchSignedIn } from "./fetch-signed-in";
import { patientFetch } from "./patient-fetch";

const KEY_HEADERS: Partial<Record<Provider, string>> = {
  anthropic: "x-api-key",
  google: "x-goog-api-key",
  vertex: "x-goog-api-key",
  azure: "api-key",
};

/** The one place where a credential is put on a request. It replaces any that the request came with. */
export function authorizedFetch(
  access: ModelEndpoint,
  keyHeader: string = KEY_HEADERS[providerOf(access)] ?? "authorization",
): typeof fetch {
  const signIn = signInOf(access);
  return async (url, init) => {
    const headers = new Headers(init?.headers);
    for (const name of ["authorization", ...Object.values(KEY_HEADERS)]) headers.delete(name);
    if (signIn === "account" || signIn === "identity") return fetchSignedIn(access, String(url), { ...init, headers });
    if (access.apiKey)
      headers.set(keyHeader, keyHeader === "authorization" ? `Bearer ${access.apiKey}` : access.apiKey);
    return patientFetch(url, { ...init, headers: Object.fromEntries(headers) });
  };
}
