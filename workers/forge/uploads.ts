import { checkSize } from "@/server/core/attachments/attachment";
import { isMillwrightError, MillwrightError } from "@/server/core/errors";
import type { ForgeKind } from "@/server/core/forge/locate-forge";
import { GITHUB_IMAGE_HOST, uploadAddress } from "@/server/core/forge/uploads";
import type { Dialect } from "./dialect";
import { explainFailure, explainRefusal } from "./forge-errors";
import { type ForgeIssue, repositoryShape } from "./shapes";

const TIMEOUT_MS = 60_000;
const MAX_REDIRECTS = 5;
const NOT_PUBLIC = "It is not public, and the issue's author has no write access. Attach it in the dashboard.";

async function readWithinLimit({ body, headers }: Response): Promise<Buffer> {
  checkSize("The file", Number(headers.get("content-length")));
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    size += chunk.length;
    checkSize("The file", size);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** The files that people upload to issues and comments. */
export class Uploads {
  constructor(
    private readonly dialect: Dialect,
    private readonly forge: { kind: ForgeKind; site: string },
  ) {}

  /** Null unless the link is to such a file. */
  addressOf(link: string): string | null {
    return uploadAddress(this.forge, link);
  }

  /**
   * Whether the token may fetch a file that an issue links to. It can read other repositories too, and a stranger must
   * not get their files through it. GitHub does not say whose a file is, but a public repository's need no token.
   */
  async mayUseToken(address: string, { uploads, author }: Pick<ForgeIssue, "uploads" | "author">): Promise<boolean> {
    const { client, canWrite } = this.dialect;
    if (uploads.some((id) => address.endsWith(`/${id}`))) return true;
    if (this.forge.kind === "github" && (await client.read(repositoryShape, "GET ~")).private) return true;
    return canWrite(author).catch((error) => {
      if (isMillwrightError(error) && error.code === "forbidden") return false;
      throw error;
    });
  }

  /** `name` is what the forge calls the file, if it says. */
  async download(address: string, { withToken = true } = {}): Promise<{ bytes: Buffer; name?: string }> {
    const { host } = new URL(this.forge.site);
    const done = new AbortController();
    const timer = setTimeout(() => done.abort(), TIMEOUT_MS);
    try {
      const signed = withToken && !GITHUB_IMAGE_HOST.test(address) ? await this.dialect.signUpload?.(address) : null;
      const response = await this.follow(new URL(signed ?? address), withToken, done.signal);
      const { status, headers } = response;
      if (!withToken && [401, 404].includes(status)) throw new MillwrightError("forbidden", NOT_PUBLIC);
      if (!response.ok)
        throw explainRefusal(host, "a request for the file", {
          status,
          headers: Object.fromEntries(headers),
          said: "",
        });
      const disposition = headers.get("content-disposition");
      if (!disposition && headers.get("content-type")?.startsWith("text/html"))
        throw new MillwrightError("forbidden", `${host} answered with a page, such as the one for signing in.`);
      const name = /filename="?([^";]+)/.exec(disposition ?? "")?.[1];
      return { bytes: await readWithinLimit(response), name };
    } catch (error) {
      throw isMillwrightError(error) ? error : explainFailure(host, "a request for the file", error);
    } finally {
      clearTimeout(timer);
      done.abort();
    }
  }

  /** A forge may redirect to its storage. Only the first request has the token, and only if it goes to the forge. */
  private async follow(start: URL, withToken: boolean, signal: AbortSignal): Promise<Response> {
    const isOwn = start.origin === new URL(this.forge.site).origin;
    const headers = new Headers(isOwn && withToken ? { authorization: `token ${await this.dialect.token()}` } : {});
    let url = start;
    for (let redirects = 0; ; redirects++) {
      const response = await fetch(url, { headers, redirect: "manual", signal });
      const location = response.headers.get("location");
      if (!location || response.ok || redirects === MAX_REDIRECTS) return response;
      url = new URL(location, url);
      headers.delete("authorization");
    }
  }
}
