import { z } from "zod";
import type { Turn } from "@/server/core/agents/turn";
import { documentsOver, folderOf } from "@/server/core/governance/folder-documents";
import { listFirst } from "@/server/core/text/format";
import type { AgentTask } from "../task";
import { defineTool, pathSchema, type Tool, type ToolContext } from "../tools/tool";
import { HELD_BACK, holdingBack } from "./hold-back";
import { type Documents, documents, paragraphs, section } from "./sections";

/** How much of the folders' documents one prompt or result holds. The rest is named. */
const MAX_CHARACTERS = 40_000;
const MAX_NAMED = 50;

/** The repository's rules, as they are on the run's base. */
export interface Governance {
  /** Those of the root, and then those of the folders in which the work lies. */
  governance: Documents;
  /** The paths of all documents below the root, and a way to read some. */
  inFolders?: { paths: string[]; read(paths: string[]): Promise<Documents> };
  /** The paths of the guides for contributors. */
  contributing?: string[];
}
type InFolders = NonNullable<Governance["inFolders"]>;

const PROTECTED = "They are protected: only an issue whose claims name one exactly may change it.";
const TO_JUDGES = `${PROTECTED} So where one asks to be kept up to date, other work that leaves it as it is breaks no rule. Point out what it should now say as an S4 at most.`;

/** What each role does about a document that says "keep this file up to date". */
const KEEPING_UP: Record<string, string> = {
  planner: `${PROTECTED} Where one asks to be kept up to date and the work would make it untrue, name it in the claims of one issue.`,
  coder: `${PROTECTED} Otherwise leave it as it is, even where it asks to be kept up to date. That breaks no rule and is no reason to give up: say under \`assumptions\` what it should now say, for people to read in the pull request.`,
  "plan-reviewer": PROTECTED,
  reviewer: TO_JUDGES,
  verifier: TO_JUDGES,
};

function isInFolder({ name }: Documents[number]): boolean {
  return name.includes("/");
}

/** As many as fit, and at least one. */
function folderSections(all: Documents): string[] {
  let length = 0;
  const over = all.findIndex(({ text }, index) => {
    length += text.length;
    return index > 0 && length > MAX_CHARACTERS;
  });
  if (over === -1) return documents("governance", all);
  const rest = listFirst(
    all.slice(over).map(({ name }) => name),
    MAX_NAMED,
  );
  const note = `There is no room here for ${rest}. Call governance for the files that you work on.`;
  return [...documents("governance", all.slice(0, over)), section("more-governance", note)];
}

function aboutSection(role: string, { governance, inFolders, contributing = [] }: Governance): string {
  const folders = [...new Set(inFolders?.paths.map((path) => `${folderOf(path)}/`))];
  const hasDocuments = governance.length + folders.length > 0;
  const text = paragraphs(
    hasDocuments &&
      `Governance documents count as they are given to you, which is as the run found them. A copy in the workspace that differs does not count. ${KEEPING_UP[role] ?? ""}`.trim(),
    folders.length > 0 &&
      `An AGENTS.md or CLAUDE.md in a folder counts for the files under it, and there wins over one further up, though never over MISSION.md or FACTORY_RULES.md. The governance tool gives those for any path. These folders have one: ${listFirst(folders, MAX_NAMED)}`,
    contributing.length > 0 &&
      `${contributing.join(" and ")} says how changes are made and tested here. Read it where that bears on your work. The factory makes the branches, commits and pull requests.`,
  );
  return section("about-governance", text);
}

function governanceTool({ paths, read }: InFolders): Tool {
  return defineTool({
    name: "governance",
    description: "Read the AGENTS.md and CLAUDE.md files that count for a file or a folder, besides those of the root.",
    schema: z.object({ path: pathSchema }),
    async run({ path }) {
      // The nearest comes first, so that it is never the one without room.
      const found = (await read(documentsOver([path], paths))).toReversed();
      return {
        output: paragraphs(...folderSections(found)) || `No document below the root adds anything for ${path}.`,
      };
    },
  });
}

/** Whether the conversation holds the document, or has held back a submission for it. */
function wasTold(turns: readonly Turn[], name: string): boolean {
  const opening = `<governance name=${JSON.stringify(name)}>`;
  return turns.some((turn) => {
    const text = turn.kind === "prompt" ? turn.text : turn.kind === "result" ? turn.output : "";
    return text.includes(opening) || (text.startsWith(HELD_BACK) && text.includes(name));
  });
}

/** The documents over these files that are new to the agent. Empty if there is none. */
async function newsFor(files: string[], { paths, read }: InFolders, { turns }: ToolContext): Promise<string> {
  const found = await read(documentsOver(files, paths));
  return paragraphs(...folderSections(found.filter(({ name }) => !wasTold(turns, name))));
}

/** A file that is granted comes with the rules for it. */
function withRules(requestFile: Tool, inFolders: InFolders): Tool {
  return {
    ...requestFile,
    async run(input, context) {
      const result = await requestFile.run(input, context);
      const news = await newsFor(result.granted ?? [], inFolders, context);
      return { ...result, output: paragraphs(result.output, news) };
    },
  };
}

/** Any harness can change a file with a command, so only the workspace says where the work has gone. */
async function rulesForChanges(inFolders: InFolders, context: ToolContext): Promise<string> {
  const changed = (await (await context.workspace()).changes()).map(({ path }) => path);
  const news = await newsFor(changed, inFolders, context);
  const advice =
    "You changed files under governance documents that you have not been given. Check your work against them.";
  return news && paragraphs(advice, news);
}

/** The root's documents come first, as all issues share them. */
export function withGovernance<Ending>(task: AgentTask<Ending>, rules: Governance): AgentTask<Ending> {
  const { role, material, extraTools = [], toolsForWriters } = task;
  const { governance, inFolders } = rules;
  const informed = {
    ...task,
    material: [
      ...documents(
        "governance",
        governance.filter((each) => !isInFolder(each)),
      ),
      aboutSection(role, rules),
      ...folderSections(governance.filter(isInFolder)),
      ...material,
    ],
  };
  if (!inFolders) return informed;
  const keepsFiles = role === "coder" || role === "tester";
  return {
    ...(keepsFiles ? holdingBack(informed, (context) => rulesForChanges(inFolders, context)) : informed),
    extraTools: [...extraTools, governanceTool(inFolders)],
    toolsForWriters: toolsForWriters?.map((tool) => (tool.name === "request_file" ? withRules(tool, inFolders) : tool)),
  };
}
