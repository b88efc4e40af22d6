import { parse as parseToml } from "smol-toml";
import { asObject } from "../read-config";
import { commentPart, type Dependency, type ManifestPart, newPart, type PartList } from "./manifest-part";

/** Where a JSON or TOML manifest keeps its dependencies. A path is the keys that lead to a value. */
export interface DependencyPlaces {
  /** The dependency that this entry of a table declares, if it declares one. */
  inTable(path: string[], value: unknown): Dependency | null;
  /** The same for a text in a list, with the key that tells it from the others there. */
  inList?(path: string[], text: string): { key: string; dependency: Dependency } | null;
}

const SPACE = /\s*/y;
const COMMENT = /#[^\r\n]*/y;
const NOTE = /[ \t]*#[^\r\n]*|[ \t]+(?=\r?\n)/y;
const NAME = /"(?:\\.|[^"\\])*"|'[^']*'|[\w-]+/g;
const DOTTED_NAME = String.raw`(?:${NAME.source})(?:[ \t]*\.[ \t]*(?:${NAME.source}))*`;
const LABEL = new RegExp(String.raw`${DOTTED_NAME}\s*[=:]\s*`, "y");
const HEADER = new RegExp(String.raw`\[\[?[ \t]*${DOTTED_NAME}[ \t]*\]\]?`, "y");
const SCALAR =
  /"""(?:\\[\s\S]|[^\\])*?"{3,5}|'''[\s\S]*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|[^\s,\]}#]+(?: \d[^\s,\]}#]*)?/y;

function namesIn(label: string): string[] {
  return (label.match(NAME) ?? []).map((name) => name.replace(/^(["'])(.*)\1$/, "$2"));
}

/** Finds where each value of a valid text starts and ends. JSON's values are written as TOML's are, but for the colon. */
class NestedReader {
  private at = 0;

  constructor(
    private readonly text: string,
    private readonly parsed: unknown,
    private readonly places: DependencyPlaces,
  ) {}

  readJson(): PartList {
    const root = newPart({ key: "", space: this.take(SPACE), ...this.readValue([], this.parsed) });
    return { parts: [root], commas: "none", close: this.text.slice(this.at) };
  }

  readToml(): PartList {
    const root: ManifestPart[] = [];
    const repeated: string[] = [];
    let table = { path: [] as string[], parts: root };
    for (;;) {
      const space = this.take(SPACE);
      if (this.at === this.text.length) return { parts: root, commas: "none", close: space };
      const header = this.take(HEADER);
      if (!header) {
        const part = this.readComment(space) ?? this.readEntry(space, table.path);
        table.parts.push({ ...part, note: this.take(NOTE) });
        continue;
      }
      // The comments just above a table are about that table.
      const comments = table.parts.splice(table.parts.findLastIndex(({ isComment }) => !isComment) + 1);
      table = { path: namesIn(header), parts: [] };
      const name = `[${table.path.join(".")}.`;
      if (header.startsWith("[[")) repeated.push(name);
      // The tables under a repeated one belong to the last of them, so they all share one key.
      const key = repeated.find((each) => name.startsWith(each)) ?? name;
      const list: PartList = { parts: table.parts, commas: "none", close: "" };
      const value = header + this.take(NOTE);
      const dependency = this.dependencyAt(table.path, 0);
      root.push(...comments, newPart({ key, space, value, list, dependency, isSection: this.isSection(table.path) }));
    }
  }

  private take(pattern: RegExp): string {
    pattern.lastIndex = this.at;
    const text = pattern.exec(this.text)?.[0] ?? "";
    this.at += text.length;
    return text;
  }

  private valueAt(path: string[]): unknown {
    return path.reduce((value, key) => asObject(value)[key], this.parsed);
  }

  /** With a dotted key, as in `serde.version = "1"`, the dependency's own path is shorter than the entry's. */
  private dependencyAt(path: string[], parentLength: number): Dependency | undefined {
    const paths = path.slice(parentLength).map((_, index) => path.slice(0, parentLength + index + 1));
    return paths.flatMap((each) => this.places.inTable(each, this.valueAt(each)) ?? [])[0];
  }

  /** Whether any entry here would be a dependency, or a list of them. */
  private isSection(path: string[]): boolean {
    const { inTable, inList } = this.places;
    const entry = [...path, "name"];
    return Boolean(inTable(entry, "1") ?? inList?.(path, "name") ?? inList?.(entry, "name"));
  }

  private readComment(space: string): ManifestPart | null {
    const comment = this.take(COMMENT);
    return comment ? commentPart(space, comment) : null;
  }

  private readEntry(space: string, parent: string[]): ManifestPart {
    const label = this.take(LABEL);
    const path = [...parent, ...namesIn(label)];
    const dependency = this.dependencyAt(path, parent.length);
    return newPart({
      key: namesIn(label).join("."),
      space,
      label,
      ...this.readValue(path, this.valueAt(path)),
      dependency,
      isSection: this.isSection(path),
    });
  }

  private readMember(space: string, path: string[], parsed: unknown): ManifestPart {
    const listed = typeof parsed === "string" && this.places.inList?.(path, parsed);
    return newPart({ key: JSON.stringify(parsed), space, ...this.readValue([...path, ""], parsed), ...listed });
  }

  private readValue(path: string[], parsed: unknown): Pick<ManifestPart, "value" | "list"> {
    const bracket = this.take(/[[{]/y);
    const value = bracket ? bracket + this.take(NOTE) : this.take(SCALAR);
    if (!value) throw new SyntaxError("A value is missing.");
    if (!bracket) return { value };
    const parts: ManifestPart[] = [];
    let [count, endsInComma] = [0, false];
    for (;;) {
      const space = this.take(SPACE);
      const end = this.take(/[\]}]/y);
      if (end) {
        const isPlain = bracket === "[" && parts.some((part) => !part.isComment && !part.dependency);
        return { value, list: { parts, commas: endsInComma ? "after" : "between", close: space + end, isPlain } };
      }
      let part = this.readComment(space);
      if (!part) {
        part = bracket === "{" ? this.readEntry(space, path) : this.readMember(space, path, asObject(parsed)[count++]);
        endsInComma = this.take(/,/y) !== "";
      }
      parts.push({ ...part, note: this.take(NOTE) });
    }
  }
}

export function readJsonParts(text: string, places: DependencyPlaces): PartList {
  return new NestedReader(text, JSON.parse(text), places).readJson();
}

export function readTomlParts(text: string, places: DependencyPlaces): PartList {
  return new NestedReader(text, parseToml(text), places).readToml();
}

/** A dependency in TOML, written as a version or as a table. `elsewhere` are the keys that name another source. */
export function tomlDependency(name: string, path: string[], value: unknown, elsewhere: string[]): Dependency {
  const tables = [value].flat().map(asObject);
  const version = typeof value === "string" ? value : String(asObject(value).version ?? "");
  const isFromRegistry = !tables.some((table) => elsewhere.some((key) => key in table));
  return { name, version, section: path.slice(0, -1), isFromRegistry };
}
