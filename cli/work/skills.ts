import { cp } from "node:fs/promises";
import { join, resolve } from "node:path";
import { MillwrightError, messageOf } from "@/server/core/errors";
import { splitFrontMatter } from "@/server/core/text/front-matter";
import { packageRoot, readPackageFile } from "@/server/platform/paths";

const SKILLS = ["millwright-brief", "millwright-work"];

/** The one prompt that drives a whole brief: both skills, without their front matter. */
export function drivingPrompt(): string {
  const files = SKILLS.map((name) => readPackageFile("skills", name, "SKILL.md"));
  return files.map((text) => splitFrontMatter(text).body.trimStart()).join("\n");
}

export async function installSkills(folder: string): Promise<void> {
  await cp(join(packageRoot(), "skills"), folder, { recursive: true }).catch((error) => {
    throw new MillwrightError(
      "invalid",
      `The skills cannot be written to ${folder}: ${messageOf(error)}. Name a folder that you can write to.`,
    );
  });
  console.log(`Wrote ${SKILLS.join(" and ")} to ${resolve(folder)}.`);
}
