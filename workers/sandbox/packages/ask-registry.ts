import { notAsked, type PublishedPackage, type RegistryAccess } from "@/server/core/ecosystems/package-index";
import { isMillwrightError, MillwrightError, messageOf } from "@/server/core/errors";
import type { UrlContent } from "../gateway/read-url";
import { setupAllowance } from "../setup/run-setup";
import type { WorkspaceSpec } from "../setup/workspace-spec";
import { isSample, type PackageFiles } from "./package-files";
import { unpackArchive } from "./unpack-archive";

const MAX_ANSWER_BYTES = 100_000_000;
const MAX_SECONDS = 60;

/** The worker asks, with the hosts and credentials that set-up's gateway has. */
function openRegistries(spec: WorkspaceSpec, manifests: Map<string, string>): RegistryAccess {
  const { hosts, registries, registry } = setupAllowance(spec);
  const { settings, signal: closed } = spec.options;

  async function get(address: string, accept: string, missing: number[]): Promise<UrlContent | null> {
    if (!URL.canParse(address))
      throw new MillwrightError("invalid", `${JSON.stringify(address)} is not a registry's address.`);
    const url = new URL(address);
    // Loaded late, as the gateway is.
    const { readUrl } = await import("../gateway/read-url");
    const timeout = AbortSignal.timeout(MAX_SECONDS * 1_000);
    const signal = AbortSignal.any([timeout, ...(closed ? [closed] : [])]);
    const answer = await readUrl({ hosts, registries, url, accept, maxBytes: MAX_ANSWER_BYTES, signal }).catch(
      (error) => {
        closed?.throwIfAborted();
        if (isMillwrightError(error) && error.code === "forbidden")
          throw new MillwrightError(
            "forbidden",
            `${error.message}. An admin can allow a host in the project's settings.`,
          );
        const reason = timeout.aborted ? `It took over ${MAX_SECONDS} seconds` : messageOf(error);
        throw new MillwrightError("invalid", `Reading from ${url.host} failed. ${reason}.`);
      },
    );
    if (missing.includes(answer.status)) return null;
    if (answer.status !== 200)
      throw new MillwrightError("invalid", `${url.host} answered with status ${answer.status}.`);
    return answer;
  }

  return {
    settings: { files: registry.files, env: { ...registry.env, ...settings.env } },
    manifests,
    async read(url, { accept = "*/*", missing = [404, 410] } = {}) {
      const answer = await get(url, accept, missing);
      return answer && { url: answer.url, text: String(answer.body) };
    },
    unpack: async (url, wanted, root) =>
      unpackArchive((await get(url, "*/*", []))?.body ?? Buffer.alloc(0), wanted, root),
  };
}

/** A name that the project keeps to itself is not sent anywhere. */
export async function askRegistry(spec: WorkspaceSpec, files: PackageFiles, given: string): Promise<PublishedPackage> {
  const { index, manifests } = files;
  const name = index.normalName(given);
  for (const [path, text] of manifests) {
    // A sample is often named after the public package that it is about.
    if (!isSample(path) && index.normalName(index.ownName(text) ?? "") === name)
      throw notAsked(name, `it is the project's own package, in ${path}`);
  }
  const declared = files.declarationsOf(name);
  const elsewhere = declared.find(({ isFromRegistry }) => !isFromRegistry);
  if (elsewhere && !declared.some(({ isFromRegistry, version }) => isFromRegistry && version !== ""))
    throw notAsked(name, `${elsewhere.path} takes it from elsewhere`);
  return index.find(name, openRegistries(spec, manifests));
}
