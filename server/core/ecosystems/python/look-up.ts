import {
  documentAnd,
  inRegistry,
  notAsked,
  notPublished,
  type PackageIndex,
  type PublishedVersion,
  type RegistryAccess,
  type Release,
} from "../package-index";
import { asObject, readToml, tableAt, urlsIn } from "../read-config";
import { normalName } from "./manifest";

const ENTITIES: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', "#60": "<", "#62": ">", "#39": "'" };
const FILE_NAME = /^(?:[^-]+-(\d[^-]*)-.*\.whl|.+?-(\d[^-]*)\.(?:tar\.gz|zip))$/;

interface IndexFile extends PublishedVersion {
  url: string;
  isWheel: boolean;
  hasMetadata: boolean;
}

/** The indexes that may hold the package, private ones first. The last is the general one. */
function indexesFor(name: string, { settings: { env }, manifests }: RegistryAccess): string[] {
  const general = [env.PIP_INDEX_URL, env.UV_DEFAULT_INDEX, "https://pypi.org/simple"].flatMap(urlsIn).slice(0, 1);
  const extra = [env.UV_INDEX, env.PIP_EXTRA_INDEX_URL].flatMap(urlsIn);
  for (const [path, text] of manifests) {
    const tool = tableAt(path.endsWith("pyproject.toml") ? readToml(text) : {}, "tool");
    const listed = [tableAt(tool, "uv").index, tableAt(tool, "poetry").source].flat().map(asObject);
    const [, source] = Object.entries(tableAt(tool, "uv", "sources")).find(([key]) => normalName(key) === name) ?? [];
    if (source) {
      const named = [source].flat().map((each) => asObject(each).index);
      const urls = listed.filter((index) => named.includes(index.name)).flatMap(({ url }) => urlsIn(String(url)));
      if (urls.length === 0) throw notAsked(name, `${path} takes it from elsewhere`);
      return urls;
    }
    const open = listed.filter(({ explicit, priority }) => !explicit && priority !== "explicit");
    const options = text.match(/^\s*(-i|--(extra-)?index-url|(extra-)?index-url)\b.*/gm) ?? [];
    extra.push(...[...open.map(({ url }) => String(url)), ...options].flatMap(urlsIn));
  }
  const isGeneral = (url: string): boolean => /^https:\/\/pypi\.org\//.test(url);
  return [...new Set([...extra.filter((url) => !isGeneral(url)), ...general])];
}

function filesOn({ url, text }: { url: URL; text: string }): IndexFile[] {
  return Array.from(text.matchAll(/<a\s((?:"[^"]*"|'[^']*'|[^<>"'])*)>([^<]*)/gi)).flatMap(
    ([, tag = "", label = ""]) => {
      const attribute = (name: string): string | undefined =>
        new RegExp(`(?:^|\\s)${name}(?:=(["'])(.*?)\\1|(?=\\s|$))`)
          .exec(tag)
          ?.slice(2)
          .join("")
          .replace(/&(#?\w+);/g, (entity, key) => ENTITIES[key] ?? entity);
      const [, ofWheel, ofSource] = FILE_NAME.exec(label.trim()) ?? [];
      const [version, href, yanked] = [ofWheel ?? ofSource, attribute("href"), attribute("data-yanked")];
      if (!version || !href) return [];
      const python = attribute("data-requires-python");
      return {
        version,
        needs: python && `Python ${python}`,
        withdrawn: yanked === undefined ? undefined : `yanked ${yanked}`.trim(),
        url: new URL(href, url).href.replace(/#.*/, ""),
        isWheel: ofWheel !== undefined,
        hasMetadata: attribute("data-(?:core|dist-info)-metadata") !== undefined,
      };
    },
  );
}

/** A package's metadata is headers, and then its README. */
function releaseOf(metadata: string, files = new Map<string, string>()): Release {
  const [head = "", ...body] = metadata.split(/\r?\n\r?\n/);
  const values = (name: string): string[] =>
    Array.from(head.matchAll(new RegExp(`^${name}: (.*)`, "gim")), ([, value = ""]) => value);
  const facts = {
    Description: values("Summary")[0],
    Status: values("Classifier").find((each) => each.startsWith("Development Status")),
    Dependencies: values("Requires-Dist")
      .filter((each) => !/\bextra ==/.test(each))
      .join(", "),
    Extras: values("Provides-Extra").join(", "),
    Licence: values("License(?:-Expression)?")[0],
    Links: values("(?:Project-URL|Home-page)").join("; "),
  };
  return { facts, files: body.length > 0 ? new Map([["README", body.join("\n\n")], ...files]) : files };
}

export const pypiIndex: PackageIndex = {
  id: "pypi",
  name: { pattern: /^[A-Za-z0-9][\w.-]*$/, example: "requests" },
  normalName,
  ownName(manifest) {
    const toml = readToml(manifest);
    return (tableAt(toml, "project").name ?? tableAt(toml, "tool", "poetry").name)?.toString();
  },
  printInstalled: (name) => `python3 -Ic 'import importlib.metadata as m; print(m.version("${name}"))'`,
  async find(name, access) {
    const indexes = indexesFor(name, access);
    // A private index that cannot answer ends the search, or else a public one would be told a private name.
    for (const source of indexes) {
      const page = await access.read(inRegistry(source, `${name}/`), { accept: "text/html", missing: [403, 404] });
      const files = page ? filesOn(page) : [];
      if (files.length === 0) continue;
      return {
        source,
        tags: {},
        versions: [...new Map(files.map((file) => [file.version, file])).values()],
        async read(version, document) {
          const own = files.filter((file) => file.version === version);
          const [wheel, archive] = [true, false].map((isWheel) => own.find((file) => file.isWheel === isWheel));
          // Only the source archive holds a changelog.
          if (!wheel || (archive && document === "changelog")) {
            const wanted = document === "changelog" ? documentAnd(document, /^PKG-INFO$/) : /^PKG-INFO$/;
            const shipped = await access.unpack(archive?.url ?? "", wanted);
            return releaseOf(shipped.get("PKG-INFO") ?? "", shipped);
          }
          const apart = wheel.hasMetadata ? await access.read(`${wheel.url}.metadata`) : null;
          const [metadata = ""] = apart
            ? [apart.text]
            : (await access.unpack(wheel.url, /^[^/]+\.dist-info\/METADATA$/, "")).values();
          return releaseOf(metadata);
        },
      };
    }
    throw notPublished(name, indexes);
  },
};
