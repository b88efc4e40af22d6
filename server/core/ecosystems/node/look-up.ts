import { documentAnd, inRegistry, notPublished, type PackageIndex, type RegistryAccess } from "../package-index";
import { baseName } from "../paths";
import { asObject, readObject, readYamlText, tableAt, urlsIn } from "../read-config";

/** The short form lacks descriptions and READMEs, and is a fraction of the size. */
const SHORT_FORM = "application/vnd.npm.install-v1+json, application/json;q=0.8";

/** The repository's own settings come before the machine's, and a scope's registry before the general one. */
function registryOf(name: string, { settings, manifests }: RegistryAccess): string {
  const textsOf = (file: string): string[] =>
    [...manifests].flatMap(([path, text]) => (baseName(path) === file ? text : []));
  const yarnrc = readYamlText(textsOf(".yarnrc.yml")[0]);
  const lines = [...textsOf(".npmrc"), ...textsOf(".yarnrc"), settings.files[".npmrc"]].join("\n");
  const settingOf = (key: string): string | undefined =>
    Array.from(lines.matchAll(/^\s*"?([@\w.:-]+)"?[ \t=]+(.*)/gm)).find(([, each]) => each === key)?.[2];
  const scope = /^@([^/]+)/.exec(name)?.[1] ?? "";
  const choices = [
    settingOf(`@${scope}:registry`),
    tableAt(yarnrc, "npmScopes", scope).npmRegistryServer,
    settings.env.npm_config_registry ?? settings.env.NPM_CONFIG_REGISTRY,
    yarnrc.npmRegistryServer,
    settingOf("registry"),
  ];
  const chosen = String(choices.find(Boolean) ?? "https://registry.npmjs.org");
  const expanded = chosen.replace(/\$\{(\w+)\}/g, (_, variable) => settings.env[variable] ?? "");
  return urlsIn(expanded)[0] ?? chosen;
}

function pairs(table: unknown, describe = (_name: string): string => ""): string {
  if (Array.isArray(table)) return table.join(", ");
  return Object.entries(asObject(table))
    .map(([name, range]) => `${name} ${range}${describe(name)}`)
    .join(", ");
}

export const npmIndex: PackageIndex = {
  id: "npm",
  name: { pattern: /^(@\w[\w.-]*\/)?\w[\w.-]*$/, example: "zod or @types/node" },
  normalName: (name) => name,
  ownName: (manifest) => readObject(manifest).name?.toString(),
  printInstalled: (name) =>
    `node -p 'JSON.parse(fs.readFileSync(module.paths.map((at) => at + "/${name}/package.json").find(fs.existsSync))).version'`,
  async find(name, access) {
    const source = registryOf(name, access);
    const page = await access.read(inRegistry(source, name.replace("/", "%2f")), { accept: SHORT_FORM });
    if (!page) throw notPublished(name, [source]);
    const { versions, "dist-tags": tags } = asObject(JSON.parse(page.text));
    return {
      source,
      tags: asObject(tags) as Record<string, string>,
      versions: Object.keys(asObject(versions)).map((version) => {
        const { engines, deprecated } = tableAt(versions, version);
        return { version, needs: pairs(engines), withdrawn: deprecated ? `deprecated: ${deprecated}` : undefined };
      }),
      async read(version, document) {
        const { tarball } = tableAt(versions, version, "dist");
        const files = await access.unpack(String(tarball), documentAnd(document, /^package\.json$/));
        const manifest = { ...readObject(files.get("package.json")), ...tableAt(versions, version) };
        const optional = (peer: string): string =>
          tableAt(manifest, "peerDependenciesMeta", peer).optional ? " (optional)" : "";
        const facts = {
          Description: manifest.description,
          "Module type": manifest.type ?? "commonjs",
          "Peer dependencies": pairs(manifest.peerDependencies, optional),
          Dependencies: pairs(manifest.dependencies),
          Licence: manifest.license,
          Repository: asObject(manifest.repository).url ?? manifest.repository,
        };
        return { facts, files };
      },
    };
  },
};
