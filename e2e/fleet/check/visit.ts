import { request } from "@playwright/test";
import { apiClient, OWNER, PASSWORD } from "../../browser/support/fixtures";

export interface Visit {
  api: ReturnType<typeof apiClient>;
  /** The ids of a run's live stream, added as they come. */
  follow(runId: string, signal: AbortSignal): Promise<number[]>;
}

/** Makes the owner's account on the last web process, signs in on the first, and takes that login to each. */
export async function visit({ webs, setupUrl }: { webs: string[]; setupUrl: string }): Promise<Visit[]> {
  const token = setupUrl.split("/").at(-1) ?? "";
  await apiClient(new URL(setupUrl).origin).signIn.redeem.mutate({ token, ...OWNER, password: PASSWORD });
  const browser = await request.newContext({ baseURL: webs[0] });
  const { csrfToken } = await (await browser.get("/api/auth/csrf")).json();
  const form = { csrfToken, email: OWNER.email, password: PASSWORD, json: "true" };
  await browser.post("/api/auth/callback/password", { form });
  const cookie = (await browser.storageState()).cookies.map(({ name, value }) => `${name}=${value}`).join("; ");

  return webs.map((url) => ({
    api: apiClient(url, { cookie }),
    async follow(runId, signal) {
      const input = encodeURIComponent(JSON.stringify({ json: { runId, after: 0 } }));
      const headers = { cookie, accept: "text/event-stream" };
      const { body } = await fetch(`${url}/api/trpc/views.stream?input=${input}`, { headers, signal });
      const ids: number[] = [];
      const write = (text: string): void => {
        ids.push(...Array.from(text.matchAll(/^id: (\d+)$/gm), ([, id]) => Number(id)));
      };
      body
        ?.pipeThrough(new TextDecoderStream())
        .pipeTo(new WritableStream({ write }))
        .catch(() => undefined);
      return ids;
    },
  }));
}
