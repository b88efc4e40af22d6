import { z } from "zod";
import type { Skill } from "@/server/core/library/skill";
import type { AgentTask } from "../task";
import { keepBothEnds } from "../tools/cut-output";
import { defineTool, failure, type Tool } from "../tools/tool";
import { type Governance, withGovernance } from "./governance";
import { bullets, section } from "./sections";

/** What a project tells an agent, besides the work itself. */
export interface Background extends Governance {
  lessons?: string[];
  /** The repository's own, from the run's base. */
  skills?: Skill[];
  /** The names of the project's reference repositories. */
  references?: string[];
}

/** Only their descriptions are in the prompt. The text is the base's, whatever a coder has done to the file since. */
function skillTool(skills: Skill[]): Tool {
  const list = bullets(skills.map(({ name, description }) => `${name}: ${description}`));
  return defineTool({
    name: "skill",
    description: `Read one of this repository's skills, before work that it covers.\n${list}`,
    schema: z.object({ name: z.string() }),
    async run({ name }) {
      const skill = skills.find((each) => each.name === name);
      if (!skill) return failure(`There is no such skill. There are:\n${list}`);
      return { output: `From ${skill.path}\n\n${keepBothEnds(skill.text)}` };
    },
  });
}

/** Starts the task's first prompt with the background. */
export function withBackground<Ending>(task: AgentTask<Ending>, background: Background): AgentTask<Ending> {
  const { lessons, skills = [], references = [] } = background;
  const { material, extraTools = [], usesSkills } = task;
  const others = references.map((name) => `Another repository is at /reference/${name}, to read only.`);
  const informed = {
    ...task,
    material: [section("references", others.join("\n")), section("lessons", bullets(lessons)), ...material],
    extraTools: usesSkills && skills.length > 0 ? [...extraTools, skillTool(skills)] : extraTools,
  };
  return withGovernance(informed, background);
}
