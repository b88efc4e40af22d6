import type { SgNode } from "@ast-grep/napi";

/** The parser cannot be interrupted, and its time can grow with the square of a text's lines and operators. */
const WITHIN_LIMIT = /^(?:[^|&;()[\]<>\n]*[|&;()[\]<>\n]?){0,2000}/;
const MAX_LENGTH = 32_000;

let parser: typeof import("@ast-grep/napi") | undefined;

/** A `require` that no bundler sees, so that the native parser is in no bundle and is loaded only on first use. */
function loadParser(): NonNullable<typeof parser> {
  const load = process.getBuiltinModule("node:module").createRequire(import.meta.url);
  const loaded: NonNullable<typeof parser> = load("@ast-grep/napi");
  loaded.registerDynamicLanguage({ bash: load("@ast-grep/lang-bash") });
  return loaded;
}

/** `isWhole` is false if the tree leaves out the end of a long text. */
export function parseBash(text: string): { root: SgNode; isWhole: boolean } {
  parser ??= loadParser();
  const [start = ""] = WITHIN_LIMIT.exec(text.slice(0, MAX_LENGTH)) ?? [];
  const masked = start
    // A here-document can overflow the grammar's state, which aborts the process. So its lines are read as commands.
    .replace(/<<+/g, (arrows) => "<".padEnd(arrows.length))
    // The grammar joins the next word to a `$` that ends a word, as in `-run ^Test$`, and to an argument `==`.
    .replace(/\$(?=[\s;&|)]|$)/g, "_")
    .replace(/(?<=\s)==(?![^\s;&|)])/g, "!=");
  return { root: parser.parse("bash", masked).root(), isWhole: start === text };
}
