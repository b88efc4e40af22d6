import { inRegistry, notPublished, type PackageIndex, type RegistryAccess } from "../package-index";
import { urlsIn } from "../read-config";
import { declaredIn } from "../structure/read-manifest";
import { pomXml } from "./manifest";

const JAVA_SETTINGS = ["maven.compiler.release", "release", "maven.compiler.target", "target"];

/** The contents of each element of this name. */
export function elementsOf(xml: string, name: string): string[] {
  const uncommented = xml.split("<!--").map((text, index) => (index === 0 ? text : (text.split("-->")[1] ?? "")));
  const [, ...opened] = uncommented.join("").split(`<${name}>`);
  return opened.map((text) => text.split(`</${name}>`)[0]?.trim() ?? "");
}

/** A project's own repositories come first for the groups that start as its own does, since those may be private. */
function repositoriesFor(group: string, { settings, manifests }: RegistryAccess): string[] {
  const ownerOf = (groupId = ""): string => groupId.split(".").slice(0, 2).join(".");
  const own = [...manifests.values()]
    .filter((pom) =>
      elementsOf(pom.split("<dependenc")[0] ?? "", "groupId").some((each) => ownerOf(each) === ownerOf(group)),
    )
    .flatMap((pom) => elementsOf(pom, "repositories").flatMap((list) => elementsOf(list, "url")));
  return [...new Set([...own, settings.env.MAVEN_MIRROR ?? "https://repo.maven.apache.org/maven2"].flatMap(urlsIn))];
}

export const mavenIndex: PackageIndex = {
  id: "maven",
  name: { pattern: /^\w[\w-]*(\.[\w-]+)*:\w[\w.-]*$/, example: "org.slf4j:slf4j-api" },
  normalName: (name) => name,
  ownName(pom) {
    const head = pom.split("<dependenc")[0] ?? "";
    const own = head.replace(/<parent>.*?<\/parent>/s, "");
    return `${elementsOf(own, "groupId")[0] ?? elementsOf(head, "groupId")[0]}:${elementsOf(own, "artifactId")[0]}`;
  },
  printInstalled: null,
  async find(name, access) {
    const [group = "", artifact = ""] = name.split(":");
    const repositories = repositoriesFor(group, access);
    for (const source of repositories) {
      const folder = inRegistry(source, `${group.replaceAll(".", "/")}/${artifact}`);
      const page = await access.read(`${folder}/maven-metadata.xml`);
      if (!page) continue;
      return {
        source,
        tags: {},
        versions: elementsOf(page.text, "version").map((version) => ({ version })),
        async read(version) {
          const pom = (await access.read(`${folder}/${version}/${artifact}-${version}.pom`))?.text ?? "";
          const [java] = JAVA_SETTINGS.flatMap((setting) => elementsOf(pom, setting)).filter((each) =>
            /^[\d.]+$/.test(each),
          );
          const needed = declaredIn(pomXml, pom).filter(({ section }) => section.join() === "dependencies");
          const facts = {
            Needs: java && `Java ${java}`,
            "Moved to": elementsOf(pom, "relocation")[0]?.replace(/<[^<>]*>/g, " "),
            Description: elementsOf(pom, "description")[0],
            "Dependencies, of any scope": needed.map((each) => `${each.name} ${each.version}`.trim()).join(", "),
            Licence: elementsOf(elementsOf(pom, "license").join(), "name").join(", "),
            Links: elementsOf(pom, "url")[0],
          };
          return { facts, files: new Map() };
        },
      };
    }
    throw notPublished(name, repositories);
  },
};
