import { MillwrightError } from "@/server/core/errors";
import type { ChangeSite } from "../package-manager";
import { listText, type ManifestFormat, type PartList } from "./manifest-part";
import { manifestText, readManifest } from "./read-manifest";

/** Changes a manifest's parts where no package manager can, and keeps the rest of its text. */
export async function editManifest(
  { read, write, path }: Pick<ChangeSite, "read" | "write" | "path">,
  format: ManifestFormat,
  edit: (list: PartList) => void,
): Promise<void> {
  const manifest = readManifest(format, await read(path));
  if (!manifest)
    throw new MillwrightError("invalid", `${path} cannot be read. Edit it, and call install_dependencies.`);
  edit(manifest.list);
  await write(path, manifestText(listText(manifest.list), manifest));
}
