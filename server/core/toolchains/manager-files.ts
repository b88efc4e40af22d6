import JSON5 from "json5";
import { asObject, readObject, readToml, tableAt } from "@/server/core/ecosystems/read-config";

/** A version as someone wrote it, under whatever name that file has for the tool. */
export interface NamedVersion {
  name: string;
  version: string;
  source: string;
}

type Read = (path: string) => string | undefined;

const MISE_FILES = ["mise.toml", ".mise.toml", ".config/mise.toml", ".config/mise/config.toml", ".mise/config.toml"];
const LIST_FILES = [".tool-versions", ".sdkmanrc"];
export const MANAGER_FILES = [...MISE_FILES, ...LIST_FILES];
export const DEVCONTAINER_FILES = [".devcontainer/devcontainer.json", ".devcontainer.json"];

/** The pins of mise, asdf and SDKMAN. Of several versions of one tool, the first is the one on the PATH. */
export function managerPins(read: Read): NamedVersion[] {
  const mise = MISE_FILES.flatMap((source) =>
    Object.entries(tableAt(readToml(read(source)), "tools")).map(([name, value]) => {
      const [first] = [value].flat();
      return { name: name.replace(/^core:/, ""), version: String(asObject(first).version ?? first), source };
    }),
  );
  const listed = LIST_FILES.flatMap((source) =>
    Array.from(
      read(source)?.matchAll(/^[ \t]{0,20}([\w-]+)[ \t=]+([^\s#]+)/gm) ?? [],
      ([, name = "", version = ""]) => ({
        name: name.toLowerCase(),
        version,
        source,
      }),
    ),
  );
  return [...mise, ...listed];
}

/** The versions in the tag of a devcontainer's image, and in its features. */
export function devcontainerVersions(read: Read): NamedVersion[] {
  return DEVCONTAINER_FILES.flatMap((source) => {
    const { image, features } = readObject(read(source), JSON5.parse);
    const nameOf = (reference: string): string => reference.split("/").at(-1)?.split(/[:@]/)[0] ?? "";
    const versions = Object.entries(asObject(features)).map(([id, options]) => ({
      name: nameOf(id),
      version: String(asObject(options).version ?? options),
      source,
    }));
    if (typeof image !== "string") return versions;
    // A devcontainer's tag may start with the version of the image itself, as in `1-22-bookworm`.
    const numbers = (image.split(":").at(-1) ?? "").split("-").filter((part) => /^\d[\d.]*$/.test(part));
    const version = numbers.at(-1) ?? "";
    return [...versions, ...(/^\d$/.test(version) ? [] : [{ name: nameOf(image), version, source }])];
  });
}
