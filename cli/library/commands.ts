import { type Command, InvalidArgumentError, Option } from "commander";
import { ARTICLE_KINDS } from "@/server/core/library/article-kinds";
import { ROLES } from "@/server/core/library/roles";
import { addCommand, JSON_FLAG, REPO } from "../add-command";

function parseVersion(text: string): number {
  if (!/^\d{1,9}$/.test(text))
    throw new InvalidArgumentError("Give a version's number, as `agent list NAME` shows it.");
  return Number(text);
}

function addAgentCommands(agent: Command): void {
  const load = (): Promise<typeof import("./agents")> => import("./agents");
  addCommand(agent, "list [name]", "list the agents, or one agent's versions").action(async (name) =>
    (await load()).list(name),
  );
  addCommand(agent, "import <file>", "save an AGENT.md as its agent's next version").action(async (file) =>
    (await load()).importAgent(file),
  );
  addCommand(agent, "export <name>", "print an agent's AGENT.md")
    .argument("[version]", "default, the current one", parseVersion)
    .action(async (name, number) => (await load()).exportAgent({ name, number }));
  addCommand(agent, "diff <name>", "show what changed between two versions")
    .argument("<from>", "a version", parseVersion)
    .argument("[to]", "default, the current one", parseVersion)
    .action(async (name, from, to) => (await load()).diff({ name, from, to }));
  addCommand(agent, "roll-back <name>", "make an earlier version the current one")
    .argument("<version>", "its number", parseVersion)
    .action(async (name, number) => (await load()).rollBack({ name, number }));
  addCommand(agent, "archive <name>", "take an agent off the list, keeping its versions").action(async (name) =>
    (await load()).archive(name),
  );
  addCommand(agent, "use <name>", "give an agent a part in a project")
    .requiredOption(...REPO)
    .addOption(
      new Option("--as <part>", "its part").choices([...ROLES, "specialist", "extra-reviewer"]).makeOptionMandatory(),
    )
    .option("--paths <globs...>", "what an extra reviewer looks after")
    .option("--remove", "take the part away")
    .action(async (name, options) => (await load()).use({ name, ...options }));
}

function addArticleCommands(articles: Command): void {
  const load = (): Promise<typeof import("./articles")> => import("./articles");
  articles
    .command("list [name]", { isDefault: true })
    .description("list a project's articles, or print one")
    .requiredOption(...REPO)
    .action(async (slug, { repo }) => (await load()).list({ repo, slug }));
  addCommand(articles, "save <name> <file>", "add an article from a Markdown file, or replace its text")
    .requiredOption(...REPO)
    .addOption(new Option("--kind <kind>", "default, reference").choices(ARTICLE_KINDS))
    .option("--title <text>", "default, the file's first line")
    .option("--paths <globs...>", "issues that claim any of these get it")
    .action(async (slug, file, options) => (await load()).save({ slug, file, ...options }));
  addCommand(articles, "remove <name>", "remove an article")
    .requiredOption(...REPO)
    .action(async (slug, { repo }) => (await load()).remove({ repo, slug }));
}

function addLessonCommands(lessons: Command): void {
  const load = (): Promise<typeof import("./lessons")> => import("./lessons");
  lessons
    .command("list", { isDefault: true })
    .description("list the lessons, with their use and recurrence")
    .option(...REPO)
    .option(...JSON_FLAG)
    .action(async (options) => (await load()).list(options));
  for (const [verb, decision, description] of [
    ["approve", "approved", "let a lesson into prompts, or mark a governance proposal as applied"],
    ["edit", "edited", "change a lesson, leaving its status"],
    ["reject", "rejected", "keep a lesson out of prompts, and from being proposed again"],
  ] as const) {
    addCommand(lessons, `${verb} <id>`, description)
      .option("--text <text>", "new wording")
      .option("--roles <roles...>", "who gets it")
      .option("--paths <globs...>", "where it holds; . is everywhere")
      .action(async (id, changes) => (await load()).decide({ id, decision, changes }));
  }
}

/** `agent` is the program's command of that name. */
export function addLibraryCommands(program: Command, agent: Command): void {
  addAgentCommands(agent);
  addArticleCommands(addCommand(program, "articles", "a project's knowledge, for its coders"));
  addLessonCommands(addCommand(program, "lessons", "advice from past mistakes"));
  addCommand(program, "chat", "talk with the builder, which drafts agents and runs them, each time with your approval")
    .option("--resume [id]", "carry on a conversation; default, your latest")
    .action(async (options) => {
      process.exitCode = await (await import("../chat/chat")).chat(options);
    });
  addCommand(program, "scribe", "have the scribe distil a run's lessons now, and write its project's first articles")
    .requiredOption("--run <id>", "the run")
    .action(async ({ run }) => (await import("./lessons")).scribe(run));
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
    .action(async (options) => (await import("./compare")).compare(options));
}
