import { parser } from "@lezer/python";

const CANDIDATE = /\bimport\s*(\([^)]{0,20000}\)|(\\\r?\n|.)*)/g;

/** Dotted names, with `from a import b` as `a.b`: only the files can say whether `b` is a module. */
export function parsePython(text: string): string[] {
  const last = [...text.matchAll(CANDIDATE)].at(-1);
  if (!last) return [];
  const names: string[] = [];
  // The parser bears a cut-off file, and imports are mostly at the top.
  parser.parse(`${text.slice(0, last.index + last[0].length)}\n`).iterate({
    enter({ name, node }) {
      if (name !== "ImportStatement") return true;
      const words: string[] = [];
      for (let part = node.firstChild; part; part = part.nextSibling) {
        if (part.name === "as") part = part.nextSibling ?? part;
        else if (part.name === "import") words.push(" ");
        else if (!["from", "Comment", "(", ")"].includes(part.name)) words.push(text.slice(part.from, part.to));
      }
      const [from = "", list = ""] = words.join("").split(" ");
      const prefix = from === "" || from.endsWith(".") ? from : `${from}.`;
      names.push(...list.split(",").flatMap((each) => (each ? [prefix + each] : [])));
      return false;
    },
  });
  return names;
}
