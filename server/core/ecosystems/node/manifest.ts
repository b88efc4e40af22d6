import type { ManifestFormat } from "../structure/manifest-part";
import { readJsonParts } from "../structure/read-nested";

const SECTION = /^(dependencies|(dev|peer|optional)Dependencies)$/;
/** An address, a folder, an archive, an alias, or a member of the workspace. */
const ELSEWHERE = /(?<!^catalog):|[/\\]|^\.|\.(tgz|tar|tar\.gz)$/i;

export const packageJson: ManifestFormat = {
  files: ["package.json"],
  read: (text) =>
    readJsonParts(text, {
      inTable([section = "", name, ...deeper], version) {
        if (!SECTION.test(section) || !name || deeper.length > 0 || typeof version !== "string") return null;
        return { name, version, section: [section], isFromRegistry: !ELSEWHERE.test(version) };
      },
    }),
};
