import { confirm, isCancel, select, text } from "@clack/prompts";
import { MillwrightError, messageOf } from "@/server/core/errors";
import { type Answers, answersSchema, STACK_NAMES, STACKS } from "@/server/core/scaffold/answers";
import { checkName } from "@/server/scaffolds/check-name";
import { Interrupted } from "../instance/interruption";

const output = process.stderr;

async function answerTo<T>(question: Promise<T>): Promise<Exclude<T, symbol>> {
  const answer = await question;
  if (isCancel(answer)) throw new Interrupted("SIGINT");
  return answer as Exclude<T, symbol>;
}

function parse(given: Partial<Answers>): Answers {
  const { data, error } = answersSchema.safeParse(given);
  if (!data) throw new MillwrightError("invalid", error.issues[0]?.message ?? error.message);
  checkName(data);
  return data;
}

function problemWith(answers: Partial<Answers>): string | undefined {
  try {
    parse(answers);
  } catch (error) {
    return messageOf(error);
  }
}

/** Asks a terminal for what is missing. Without one, only the name and the stack have no default. */
export async function askAnswers(given: Partial<Answers>): Promise<Answers> {
  if (!process.stdin.isTTY || !output.isTTY) {
    if (given.name !== undefined && given.stack) return parse(given);
    const usage = `millwright new NAME --stack ${STACK_NAMES.join("|")}`;
    throw new MillwrightError("invalid", `There is no terminal to ask in, so give a name and a stack: ${usage}`);
  }
  const options = STACK_NAMES.map((value) => ({ value, label: STACKS[value].label, hint: STACKS[value].tools }));
  const stack = given.stack ?? (await answerTo(select({ output, message: "What kind of project?", options })));
  const ask = (message: string, validate: (typed?: string) => string | undefined): Promise<string> =>
    answerTo(text({ output, message, validate }));
  const name = given.name ?? (await ask("Its name?", (typed = "") => problemWith({ stack, name: typed })));
  checkName({ stack, name: name.trim() });
  const description =
    given.description ??
    (await ask("What is it for? One line, or nothing.", (typed) => problemWith({ stack, name, description: typed })));
  const mcp = given.mcp ?? (await answerTo(confirm({ output, message: "Add an MCP server?", initialValue: false })));
  return parse({ stack, name, description, mcp });
}
