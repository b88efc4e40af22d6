import { parse } from "yaml";
import { splitFrontMatter } from "../text/front-matter";

const SKILL_FILE = /^\.agents\/skills\/([^/\n]+)\/SKILL\.md$/i;
const MAX_SKILLS = 100;
const MAX_DESCRIPTION = 1_024;

export interface Skill {
  name: string;
  description: string;
  path: string;
  text: string;
}

export function skillFiles(files: readonly string[]): string[] {
  return files.filter((file) => SKILL_FILE.test(file)).slice(0, MAX_SKILLS);
}

function describedAs(frontMatter: string): unknown {
  try {
    return parse(frontMatter, { logLevel: "error" })?.description;
  } catch {
    // The usual cause is an unquoted colon, which other tools let pass.
    return /^description:(.*)$/m.exec(frontMatter)?.[1];
  }
}

/** A skill is named by its folder. One without a description is described by its first line, and never stops a run. */
export function parseSkill(path: string, saved: string): Skill {
  const { frontMatter, body } = splitFrontMatter(saved.replace(/\r\n?/g, "\n").trim());
  const text = body.trim();
  const description = String(describedAs(frontMatter ?? "") ?? text.split("\n", 1)[0]).replace(/\s+/g, " ");
  return {
    name: SKILL_FILE.exec(path)?.[1] ?? path,
    description: description.trim().slice(0, MAX_DESCRIPTION),
    path,
    text,
  };
}
