import { readdirSync } from "node:fs";
import { join } from "node:path";
import Mustache from "mustache";
import { escapeMarkup } from "@/server/core/evidence/markdown-text";
import { type Answers, folderOf, moduleOf, STACKS } from "@/server/core/scaffold/answers";
import { packageRoot, readPackageFile } from "@/server/platform/paths";

const LAYERS = "templates/layers";
/** Under this ending, npm packs a .gitignore or a lockfile, and no tool takes a template for Millwright's own code. */
const ENDING = ".mustache";

/** The path of the lockfile's template, from the package's root. */
export function lockfileOf({ stack, mcp }: Pick<Answers, "stack" | "mcp">): string {
  return `templates/lockfiles/${stack}${mcp ? "-mcp" : ""}${ENDING}`;
}

/** A new repository's files, by path. The name must have passed `checkName`, as it is put in unescaped. */
export function renderScaffold(answers: Answers): Map<string, string> {
  const { stack, name, description, mcp } = answers;
  const { label, language, layers } = STACKS[stack];
  const view = {
    name,
    mcp,
    ...Object.fromEntries(layers.map((layer) => [layer, true])),
    label,
    folder: folderOf(name),
    module: moduleOf(name),
    description: escapeMarkup(description),
    // TOML reads a JSON string too.
    quotedDescription: JSON.stringify(description),
  };
  const render = (template: string): string => Mustache.render(template, view, {}, { escape: String });
  const files = new Map<string, string>();
  for (const layer of ["common", ...layers, ...(mcp ? [`${language}-mcp`] : [])]) {
    const paths = readdirSync(join(packageRoot(), LAYERS, layer), { recursive: true, encoding: "utf8" });
    for (const path of paths.filter((each) => each.endsWith(ENDING)))
      files.set(render(path.slice(0, -ENDING.length)), render(readPackageFile(LAYERS, layer, path)));
  }
  if (language === "typescript") files.set("package-lock.json", render(readPackageFile(lockfileOf(answers))));
  return files;
}
