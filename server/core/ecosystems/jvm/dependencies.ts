import { asObject, readToml, tableAt } from "../read-config";
import { elementsOf } from "./look-up";

/** In a Gradle script, as in `implementation("group:artifact:1.0")`. */
const COORDINATES = /^\s*\w+[ (]+(?:platform\()?["']([\w.-]+:[\w.-]+)(?::([^"'\s]+))?["']/gm;

export function dependenciesIn(fileName: string, text: string): [string, string][] {
  return declared(fileName, text).map(([name = "", version]) => [name, version ? `${name}@${version}` : name]);
}

function declared(fileName: string, text: string): (string | undefined)[][] {
  if (fileName === "pom.xml") {
    return elementsOf(text, "dependency").map((dependency) => {
      const [group, artifact, version] = ["groupId", "artifactId", "version"].map(
        (name) => elementsOf(dependency.split("<exclusions>")[0] ?? "", name)[0],
      );
      return [`${group}:${artifact}`, version];
    });
  }
  if (!fileName.endsWith(".toml")) return [...text.matchAll(COORDINATES)].map(([, ...parts]) => parts);
  const catalog = readToml(text);
  return Object.values(tableAt(catalog, "libraries")).map((library) => {
    if (typeof library === "string") return /^([^:]*:[^:]*):?(.*)/.exec(library)?.slice(1) ?? [library];
    const { module, group, name, version } = asObject(library);
    const number = tableAt(catalog, "versions")[String(asObject(version).ref)] ?? version;
    return [String(module ?? `${group}:${name}`), typeof number === "string" ? number : undefined];
  });
}
