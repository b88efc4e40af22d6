import picomatch from "picomatch";
import { documentAnd, inRegistry, notAsked, notPublished, type PackageIndex } from "../package-index";
import { readObject, urlsIn } from "../read-config";
import { dependencyParts } from "../structure/manifest-part";
import { readManifest } from "../structure/read-manifest";
import { goMod, isIndirect } from "./manifest";

/** A proxy spells a capital as `!` and the small letter. */
function escaped(text: string): string {
  return text.replace(/[A-Z]/g, (letter) => `!${letter.toLowerCase()}`);
}

function covers(patterns: string | undefined, name: string): boolean {
  const globs = (patterns ?? "").split(",").flatMap((each) => each.trim().replace(/\/$/, "") || []);
  return globs.some((glob) => picomatch.isMatch(name, [glob, `${glob}/**`]));
}

export const goIndex: PackageIndex = {
  id: "go",
  name: { pattern: /^[a-z0-9][\w-]*(\.[\w-]+)+(\/[\w~][\w.~-]*)*$/, example: "github.com/google/uuid" },
  normalName: (name) => name,
  ownName: (manifest) => /^module\s+"?([^\s"]+)/m.exec(manifest)?.[1],
  printInstalled: (name) => `go list -m -f {{.Version}} ${name}`,
  async find(name, { settings: { env }, manifests, read, unpack }) {
    if (covers(env.GONOPROXY ?? env.GOPRIVATE ?? env.HOST_GOPRIVATE, name))
      throw notAsked(name, "GOPRIVATE or GONOPROXY covers it");
    const replaced = [...manifests.values()].flatMap((text) => text.match(/\S+(?=( v\S+)? => [./])/g) ?? []);
    if (replaced.includes(name)) throw notAsked(name, "the project replaces it with a folder");
    const proxies = urlsIn(env.GOPROXY ?? "https://proxy.golang.org");
    if (proxies.length === 0) throw notAsked(name, "GOPROXY names no proxy");
    for (const source of proxies) {
      const at = (path: string): string => inRegistry(source, `${escaped(name)}/${path}`);
      const list = await read(at("@v/list"));
      if (!list) continue;
      // A module without tags lists nothing.
      const versions = list.text.match(/^v\S+/gm) ?? [
        String(readObject((await read(at("@latest")))?.text).Version ?? ""),
      ];
      if (versions[0] === "") continue;
      return {
        source,
        tags: {},
        versions: versions.map((version) => ({ version })),
        async read(version, document) {
          const files = await unpack(
            at(`@v/${escaped(version)}.zip`),
            documentAnd(document, /^go\.mod$/),
            `${name}@${version}/`,
          );
          const mod = files.get("go.mod") ?? "";
          const direct = dependencyParts(readManifest(goMod, mod)?.list.parts ?? []).filter(
            (part) => !isIndirect(part),
          );
          const facts = {
            Needs: /^go \S+/m.exec(mod)?.[0].replace("go", "Go"),
            Deprecated: /\/\/\s*Deprecated:(.*(?:\r?\n\/\/.*)*)/.exec(mod)?.[1]?.replaceAll("//", ""),
            Retracted: mod.match(/(?<=^retract )(\([^()]*\)|.*)/gm)?.join(", "),
            Dependencies: direct.map(({ value }) => value).join(", "),
            "Later major versions": "Each is a module of its own, whose path ends in /v2, /v3 and so on.",
          };
          return { facts, files };
        },
      };
    }
    throw notPublished(name, proxies);
  },
};
