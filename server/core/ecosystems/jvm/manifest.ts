import {
  commentPart,
  type ManifestFormat,
  type ManifestPart,
  newPart,
  type PartList,
} from "../structure/manifest-part";

/** A comment or a declaration, an element that holds only text, or a tag. */
const TOKEN =
  /(\s*)(?:(<!--[\s\S]*?-->|<[?!][^>]*>)|(<([\w.:-]+)(?:\s[^<>]*)?(?:\/>|>(?:[^<]|<!\[CDATA\[(?:(?!\]\]>)[\s\S])*\]\]>)*<\/\4>))|(<([\w.:-]+)(?:\s[^<>]*)?>)|(<\/[\w.:-]+>))/gy;
/** What tells apart the elements of one name, such as two dependencies or two profiles. */
const IDENTITY = ["groupId", "artifactId", "type", "classifier", "id"];
const IS_LISTED = /^(dependency|plugin|exclusion|extension|profile|execution|repository|pluginRepository)$/;

function textOf({ list }: ManifestPart, name: string): string {
  return (
    list?.parts
      .find(({ key }) => key === name)
      ?.value.replace(/<[^>]*>/g, "")
      .trim() ?? ""
  );
}

export const pomXml: ManifestFormat = {
  files: ["pom.xml"],
  read(text) {
    const root: PartList = { parts: [], commas: "none", close: /(?<=>)\s*$/.exec(text)?.[0] ?? "" };
    const open: (ManifestPart & { list: PartList })[] = [];
    for (const [, space = "", comment, leaf, leafName = "", start, name = "", end] of text.matchAll(TOKEN)) {
      const { parts } = open.at(-1)?.list ?? root;
      if (comment) parts.push(commentPart(space, comment));
      else if (leaf) parts.push(newPart({ key: leafName === "module" ? leaf : leafName, space, value: leaf }));
      else if (start) {
        const list: PartList = { parts: [], commas: "none", close: "" };
        const element = { ...newPart({ key: name, space, value: start }), list };
        parts.push(element);
        open.push(element);
      } else {
        const element = open.pop();
        if (!element || end !== `</${element.key}>`) throw new SyntaxError(`${end} closes nothing.`);
        element.list.close = space + end;
        if (element.key === "dependency") {
          const name = `${textOf(element, "groupId")}:${textOf(element, "artifactId")}`;
          const section = open.slice(1).map(({ key }) => key);
          // A plugin's dependency changes the build itself, so it is not one that any coder may add.
          const isFromRegistry = !textOf(element, "systemPath") && !section.includes("plugin");
          element.dependency = { name, version: textOf(element, "version"), section, isFromRegistry };
        }
        if (IS_LISTED.test(element.key)) element.key += IDENTITY.map((each) => ` ${textOf(element, each)}`).join("");
      }
    }
    if (open.length > 0) throw new SyntaxError("An element is not closed.");
    return root;
  },
};
