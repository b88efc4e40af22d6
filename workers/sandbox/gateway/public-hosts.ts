import { ECOSYSTEMS } from "@/server/core/ecosystems";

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
  return ECOSYSTEMS.flatMap(({ registries }) => registries.hosts);
}
