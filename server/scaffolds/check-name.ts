import { builtinModules } from "node:module";
import { MillwrightError } from "@/server/core/errors";
import { type Answers, moduleOf, STACKS } from "@/server/core/scaffold/answers";
import { readPackageFile } from "@/server/platform/paths";
import { lockfileOf } from "./render-scaffold";

/** A longer name would make lines that the scaffold's own linter refuses. */
const MAX_LENGTH = 50;

const LANGUAGES = {
  typescript: {
    pattern: /^(@[a-z0-9][a-z0-9._-]*\/)?[a-z0-9]([a-z0-9._-]*[a-z0-9])?$/,
    rule: "Use lower-case letters and digits, with -, _ or . between them, such as recipe-box or @acme/recipe-box.",
    isTaken: (name: string): boolean =>
      [...builtinModules, "node_modules", "favicon.ico"].includes(name) ||
      (["typescript-web", "typescript-fullstack"] as const).some((stack) =>
        readPackageFile(lockfileOf({ stack, mcp: true })).includes(`node_modules/${name}"`),
      ),
  },
  python: {
    pattern: /^[a-z][a-z0-9]*([_-][a-z0-9]+)*$/,
    rule: "Start with a letter, and use lower-case letters and digits with - or _ between them, such as recipe-box.",
    isTaken: (name: string): boolean =>
      readPackageFile("templates/taken-python-names.txt").split(/\s+/).includes(moduleOf(name)),
  },
};

/** Refuses a name under which the stack could not install, import or test the project. */
export function checkName({ stack, name }: Pick<Answers, "stack" | "name">): void {
  const { label, language } = STACKS[stack];
  const { pattern, rule, isTaken } = LANGUAGES[language];
  if (name.length > MAX_LENGTH)
    throw new MillwrightError("invalid", `The name is over ${MAX_LENGTH} characters. Choose a shorter one.`);
  if (!pattern.test(name))
    throw new MillwrightError("invalid", `${JSON.stringify(name)} cannot name a ${label}. ${rule}`);
  if (isTaken(name)) {
    const cause = `"${name}" is a name that the language or one of the project's tools already uses.`;
    throw new MillwrightError("invalid", `${cause} Choose another, such as my-${name.replace(/^@.*\//, "")}.`);
  }
}
