import type { ManifestFormat } from "../structure/manifest-part";
import { readTomlParts, tomlDependency } from "../structure/read-nested";

const SECTION = /^(workspace\.|target\..+\.)?((dev|build)-)?dependencies$/;
const ELSEWHERE = ["git", "path", "registry", "registry-index", "package"];

export const cargoToml: ManifestFormat = {
  files: ["Cargo.toml"],
  read: (text) =>
    readTomlParts(text, {
      inTable: (path, value) =>
        SECTION.test(path.slice(0, -1).join(".")) ? tomlDependency(path.at(-1) ?? "", path, value, ELSEWHERE) : null,
    }),
};
