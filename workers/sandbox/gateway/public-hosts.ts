import { ECOSYSTEMS } from "@/server/core/ecosystems";
import { VENDOR_HOSTS } from "@/server/core/ecosystems/vendor-hosts";

/** Registries and vendors keep large files here. So can anyone, so they are reached only by following a redirect. */
export const STORAGE_HOSTS = [
  "storage.googleapis.com",
  "github.com",
  "objects.githubusercontent.com",
  "release-assets.githubusercontent.com",
  "binstar-cio-packages-prod.s3.amazonaws.com",
];

/** What every project's set-up may read from. */
export function publicHosts(): string[] {
  const vendors = process.env.MILLWRIGHT_VENDOR_HOSTS === "off" ? [] : VENDOR_HOSTS;
  return [...ECOSYSTEMS.flatMap(({ registries }) => registries.hosts), ...vendors];
}
