import { z } from "zod";
import { keepBothEnds } from "../tools/cut-output";
import { defineTool, failure, type Tool } from "../tools/tool";
import { type Background, bullets } from "./sections";

/** Only their descriptions are in the prompt. The text is the base's, whatever a coder has done to the file since. */
export function skillTools({ skills = [] }: Background): Tool[] {
  if (skills.length === 0) return [];
  const list = bullets(skills.map(({ name, description }) => `${name}: ${description}`));
  return [
    defineTool({
      name: "skill",
      description: `Read one of this repository's skills, before work that it covers.\n${list}`,
      schema: z.object({ name: z.string() }),
      async run({ name }) {
        const skill = skills.find((each) => each.name === name);
        if (!skill) return failure(`There is no such skill. There are:\n${list}`);
        return { output: `From ${skill.path}\n\n${keepBothEnds(skill.text)}` };
      },
    }),
  ];
}
