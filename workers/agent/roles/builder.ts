import { z } from "zod";
import { CHAT_LIMITS } from "@/server/core/chat/chat";
import { isMillwrightError } from "@/server/core/errors";
import type { AgentTask } from "../task";
import { keepBothEnds } from "../tools/cut-output";
import { defineTool, failure } from "../tools/tool";
import { bullets, paragraphs, section } from "./sections";

const MAX_NEWS_CHARACTERS = 20_000;

export type CardRequest = { kind: "save"; text: string } | { kind: "run"; name: string; prompt: string };

interface BuilderInput {
  /** The person's messages: none where only the news calls for a reply. */
  said: string[];
  news: string[];
  language: string | null;
  /** A line for each. */
  agents: string[];
  readAgent(name: string): Promise<string>;
  /** Rejects, with a reason for the model, if the request cannot become a card. */
  check(request: CardRequest): Promise<unknown>;
}

function reasonOf(error: unknown): string {
  if (!isMillwrightError(error)) throw error;
  return error.message;
}

const name = z
  .string()
  .regex(/^[a-z0-9-]{1,64}$/)
  .describe("The agent's name");

/** One reply of the builder's. It ends in words alone, with null, or in a request that a person must approve. */
export function builderTask(input: BuilderInput): AgentTask<CardRequest | null> {
  let hasRequest = false;
  async function check(request: CardRequest | null): Promise<string[]> {
    if (hasRequest) return ["A reply makes one card. Ask for this one after the person has answered the first."];
    const problems = await input.check(request as CardRequest).then(
      () => [],
      (error) => [reasonOf(error)],
    );
    hasRequest = problems.length === 0;
    return problems;
  }
  const language = input.language
    ? `Answer in ${input.language}, whatever language the person writes in.`
    : "Answer in the language of the person's latest message.";
  return {
    role: "builder",
    material: [section("agents", bullets(input.agents)), section("language", language)],
    request: paragraphs(section("factory", keepBothEnds(input.news.join("\n"), MAX_NEWS_CHARACTERS)), ...input.said),
    workingTools: [],
    extraTools: [
      defineTool({
        name: "read_agent",
        description: "Read an agent's current AGENT.md, built in or custom.",
        schema: z.object({ name }),
        run: (wanted) =>
          input.readAgent(wanted.name).then(
            (output) => ({ output }),
            (error) => failure(reasonOf(error)),
          ),
      }),
    ],
    endings: [
      {
        name: "submit_agent",
        description: "Show the person a card to create or change an agent. Nothing is saved until they approve it.",
        schema: z
          .object({ text: z.string().max(CHAT_LIMITS.draftCharacters).describe("The whole AGENT.md") })
          .transform(({ text }): CardRequest => ({ kind: "save", text })),
        check,
      },
      {
        name: "submit_run",
        description:
          "Show the person a card to run a saved agent in an empty sandbox. Nothing runs until they approve it.",
        schema: z
          .object({
            name,
            prompt: z.string().trim().min(1).max(CHAT_LIMITS.messageCharacters).describe("All that the agent is told"),
          })
          .transform((run): CardRequest => ({ kind: "run", ...run })),
        check,
      },
    ],
    answer: () => null,
  };
}
