import { type Command, InvalidArgumentError, Option } from "commander";
import { ARTICLE_KINDS } from "@/server/core/library/article-kinds";
import { ROLES } from "@/server/core/library/roles";
import { addCommand, DEFAULT, JSON_FLAG, lazy, REPO } from "../add-command";

function parseVersion(text: string): number {
  if (!/^\d{1,9}$/.test(text))
    throw new InvalidArgumentError("Give a version's number, as `agent list NAME` shows it.");
  return Number(text);
}

function addAgentCommands(agent: Command): void {
  const actions = lazy(() => import("./agents"));
  addCommand(agent, "list [name]", "list the agents, or one agent's versions").action(actions.list);
  addCommand(agent, "import <file>", "save an AGENT.md as its agent's next version").action(actions.importAgent);
  addCommand(agent, "export <name>", "print an agent's AGENT.md")
    .argument("[version]", "default, the current one", parseVersion)
    .action(actions.exportAgent);
  addCommand(agent, "diff <name>", "show what changed between two versions")
    .argument("<from>", "a version", parseVersion)
    .argument("[to]", "default, the current one", parseVersion)
    .action(actions.diff);
  addCommand(agent, "roll-back <name>", "make an earlier version the current one")
    .argument("<version>", "its number", parseVersion)
    .action(actions.rollBack);
  addCommand(agent, "archive <name>", "take an agent off the list, keeping its versions").action(actions.archive);
  addCommand(agent, "use <name>", "give an agent a part in a project")
    .requiredOption(...REPO)
    .addOption(
      new Option("--as <part>", "its part").choices([...ROLES, "specialist", "extra-reviewer"]).makeOptionMandatory(),
    )
    .option("--paths <globs...>", "what an extra reviewer looks after")
    .option("--remove", "take the part away")
    .action(actions.use);
}

function addArticleCommands(articles: Command): void {
  const actions = lazy(() => import("./articles"));
  addCommand(articles, "list [name]", "list a project's articles, or print one", DEFAULT)
    .requiredOption(...REPO)
    .action(actions.list);
  addCommand(articles, "save <name> <file>", "add an article from a Markdown file, or replace its text")
    .requiredOption(...REPO)
    .addOption(new Option("--kind <kind>", "default, reference").choices(ARTICLE_KINDS))
    .option("--title <text>", "default, the file's first line")
    .option("--paths <globs...>", "issues that claim any of these get it")
    .action(actions.save);
  addCommand(articles, "remove <name>", "remove an article")
    .requiredOption(...REPO)
    .action(actions.remove);
}

function addLessonCommands(lessons: Command): void {
  const actions = lazy(() => import("./lessons"));
  addCommand(lessons, "list", "list the lessons, with their use and recurrence", DEFAULT)
    .option(...REPO)
    .option(...JSON_FLAG)
    .action(actions.list);
  for (const [verb, decision, description] of [
    ["approve", "approved", "let a lesson into prompts, or mark a governance proposal as applied"],
    ["edit", "edited", "change a lesson, leaving its status"],
    ["reject", "rejected", "keep a lesson out of prompts, and from being proposed again"],
  ] as const) {
    addCommand(lessons, `${verb} <id>`, description)
      .option("--text <text>", "new wording")
      .option("--roles <roles...>", "who gets it")
      .option("--paths <globs...>", "where it holds; . is everywhere")
      .action((id, changes) => actions.decide(id, decision, changes));
  }
}

/** `agent` is the program's command of that name. */
export function addLibraryCommands(program: Command, agent: Command): void {
  addAgentCommands(agent);
  addArticleCommands(addCommand(program, "articles", "a project's knowledge, for its coders"));
  addLessonCommands(addCommand(program, "lessons", "advice from past mistakes"));
  addCommand(program, "chat", "talk with the builder, which drafts agents and runs them, each time with your approval")
    .option("--resume [id]", "carry on a conversation; default, your latest")
    .action(lazy(() => import("../chat/chat")).chat);
  addCommand(program, "scribe", "have the scribe distil a run's lessons now, and write its project's first articles")
    .requiredOption("--run <id>", "the run")
    .action(lazy(() => import("./lessons")).scribe);
  addCommand(
    program,
    "compare",
    "build past signed plans again under other models or agents, pushing and merging nothing",
  )
    .requiredOption("--run <ids...>", "runs of one project")
    .requiredOption(
      "--variant <variants...>",
      "each: current, or [ROLE=]PROVIDER:MODEL and [ROLE=]AGENT[@VERSION] with commas between",
    )
    .option(...JSON_FLAG)
    .action(lazy(() => import("./compare")).compare);
}
