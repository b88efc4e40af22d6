import { documentAnd, inRegistry, notPublished, type PackageIndex } from "../package-index";
import { asObject, readObject, readToml, tableAt, urlsIn } from "../read-config";

/** The folders in which a sparse index keeps a crate. */
function prefixOf(name: string): string {
  if (name.length <= 2) return String(name.length);
  return name.length === 3 ? `3/${name[0]}` : `${name.slice(0, 2)}/${name.slice(2, 4)}`;
}

/** The index gives either a template or the start of the address. */
function downloadUrl(given: string, crate: string, entry: Record<string, unknown>): string {
  const prefix = prefixOf(crate);
  const values = {
    crate,
    prefix,
    lowerprefix: prefix.toLowerCase(),
    version: entry.vers,
    "sha256-checksum": entry.cksum,
  };
  const template = given.includes("{") ? given : inRegistry(given, "{crate}/{version}/download");
  return template.replace(/\{([\w-]+)\}/g, (_, key) => String(asObject(values)[key]));
}

export const cratesIndex: PackageIndex = {
  id: "crates",
  name: { pattern: /^[A-Za-z][\w-]*$/, example: "serde" },
  normalName: (name) => name,
  ownName: (manifest) => tableAt(readToml(manifest), "package").name?.toString(),
  printInstalled: null,
  async find(name, { settings, read, unpack }) {
    const [source = "https://index.crates.io"] = urlsIn(settings.files[".cargo/config.toml"]);
    const page = await read(inRegistry(source, `${prefixOf(name)}/${name}`.toLowerCase()));
    if (!page) throw notPublished(name, [source]);
    const entries = (page.text.match(/.+/g) ?? []).map((line) => asObject(JSON.parse(line)));
    return {
      source,
      tags: {},
      versions: entries.map(({ vers, rust_version: rust, yanked }) => ({
        version: String(vers),
        needs: rust ? `Rust ${rust}` : undefined,
        withdrawn: yanked ? "yanked" : undefined,
      })),
      async read(version, document) {
        const entry = entries.find(({ vers }) => vers === version) ?? {};
        const { dl } = readObject((await read(inRegistry(source, "config.json")))?.text);
        const files = await unpack(
          downloadUrl(String(dl), String(entry.name), entry),
          documentAnd(document, /^Cargo\.toml$/),
        );
        const about = tableAt(readToml(files.get("Cargo.toml")), "package");
        const needed = [entry.deps]
          .flat()
          .map(asObject)
          .filter(({ kind, optional }) => kind !== "dev" && !optional);
        const facts = {
          Needs: about["rust-version"] && `Rust ${about["rust-version"]}`,
          Description: about.description,
          Edition: about.edition,
          Features: Object.keys({ ...asObject(entry.features), ...asObject(entry.features2) }).join(", "),
          Dependencies: needed.map((each) => `${each.package ?? each.name} ${each.req}`).join(", "),
          Licence: about.license,
          Repository: about.repository,
        };
        return { facts, files };
      },
    };
  },
};
