import { z } from "zod";
import { type Listing, readJson } from "@/workers/sandbox/workspace/list-tree";
import { onlyInstalls, onlyInstallsHooks } from "./read-command";

const packageSchema = z.looseObject({
  packageManager: z.string().optional().catch(undefined),
  scripts: z.record(z.string(), z.unknown()).optional().catch(undefined),
});
type PackageJson = z.infer<typeof packageSchema>;

export async function readPackageJson(listing: Listing): Promise<PackageJson> {
  return packageSchema.catch({}).parse(await readJson(listing, "package.json"));
}

/**
 * Installing runs the project's own `prepare` script, which mostly builds its source. That is no dependency, so the
 * layer is installed from `manifest`, which lacks the script, and `command` runs it on every checkout instead.
 */
export async function movePrepareScript(
  listing: Listing,
  setup: string,
): Promise<{ manifest: string; command: string | undefined } | null> {
  const runsIt = /^(corepack [^&]*&&\s*)?(npm|pnpm|yarn)\b/.test(setup) && !/--(ignore-scripts|prefix|dir)/.test(setup);
  if (!runsIt || !onlyInstalls(setup) || listing.files.has(".yarnrc.yml")) return null;
  const manifest = await readPackageJson(listing);
  const { prepare, preprepare: _before, postprepare: _after, ...scripts } = manifest.scripts ?? {};
  if (typeof prepare !== "string") return null;
  return {
    manifest: JSON.stringify({ ...manifest, scripts }),
    command: onlyInstallsHooks(prepare) ? undefined : "npm run prepare",
  };
}
