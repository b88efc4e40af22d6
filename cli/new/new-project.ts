import { type Answers, folderOf, STACKS } from "@/server/core/scaffold/answers";
import { listExampleBriefs, readExampleBrief } from "@/server/scaffolds/example-briefs";
import { renderScaffold } from "@/server/scaffolds/render-scaffold";
import { shellCommand } from "@/workers/git/remote";
import { makeRepository, requireFree, resolveFolder } from "@/workers/scaffold/make-repository";
import { withInterruption } from "../instance/interruption";
import { table } from "../library/output";
import { askAnswers } from "./ask-answers";

type NewOptions = Partial<Answers> & { folder?: string };

/** `millwright new`. It needs no database: the repository becomes a project with its first run. */
export async function newProject(name: string | undefined, { folder: where, ...given }: NewOptions): Promise<void> {
  if (where) await requireFree(resolveFolder(where));
  const answers = await askAnswers({ name, ...given });
  const folder = resolveFolder(where || folderOf(answers.name));
  // Making the repository takes only a moment, so Ctrl+C lets it finish.
  await withInterruption(() => makeRepository({ folder, files: renderScaffold(answers) }));
  console.log(folder);
  const next = [
    shellCommand("millwright", "check", "--repo", folder),
    shellCommand("millwright", "run", "--repo", folder, "--brief", "example:sticky-note"),
  ];
  console.error(`Made the ${STACKS[answers.stack].label} ${answers.name}. Next:\n\n  ${next.join("\n  ")}`);
}

export async function examples(name?: string): Promise<void> {
  if (name) process.stdout.write(readExampleBrief(name).text);
  else {
    console.log(table(listExampleBriefs().map((each) => [each.name, each.title])));
    console.error("\nRun one with `millwright run --repo PATH --brief example:NAME`.");
  }
}
