import type { Reducers, TypesOf } from "../run/events";
import { must } from "../run/lookup";
import type { Run } from "../run/state";
import type { Chat } from "./chat";
import { describeDecision } from "./describe";

const MAX_TITLE = 80;

export function chatOf(run: Pick<Run, "chat">): Chat {
  return must(run.chat, "conversation");
}

function askBuilder(chat: Chat): void {
  chat.steps += 1;
  chat.step = { kind: "reply", number: chat.steps, news: chat.news.splice(0), said: chat.unheard.splice(0) };
}

export const chatReducers: Reducers<TypesOf<"chat">> = {
  "chat.said": (run, { text }) => {
    run.title ||= Array.from(text.replace(/\s+/g, " ")).slice(0, MAX_TITLE).join("");
    chatOf(run).messages += 1;
    chatOf(run).unheard.push(text);
    askBuilder(chatOf(run));
  },
  "chat.set": (run, change) => {
    Object.assign(chatOf(run), change);
  },
  "chat.reset": (run) => {
    chatOf(run).context += 1;
    chatOf(run).news = [];
    chatOf(run).unheard = [];
  },
  "chat.replied": (run, { proposal }) => {
    const chat = chatOf(run);
    chat.card = proposal && { ...proposal, id: chat.steps };
    chat.step = null;
  },
  "chat.decided": (run, decided) => {
    const chat = chatOf(run);
    const card = must(chat.card, "card");
    chat.card = null;
    chat.news.push(describeDecision(decided));
    if (decided.decision !== "approved") return;
    if (card.kind === "save") return askBuilder(chat);
    chat.steps += 1;
    chat.step = { kind: "run", number: chat.steps, card, checkpoint: null };
  },
  "chat.checkpointed": (run, { commit }) => {
    Object.assign(must(chatOf(run).step, "step"), { checkpoint: commit });
  },
  "chat.ran": (run, result) => {
    const chat = chatOf(run);
    chat.news.push("answer" in result ? `The agent answered:\n${result.answer}` : `It failed: ${result.problem}`);
    askBuilder(chat);
  },
  "chat.stopped": (run, { problem }) => {
    const chat = chatOf(run);
    // Without a call, as when there is no key, the builder's thread has none of this step.
    if (chat.step?.kind === "reply" && !Object.values(run.work).some(({ model }) => model)) {
      chat.news.push(...chat.step.news);
      chat.unheard.push(...chat.step.said);
    }
    chat.news.push(problem ? `That ended early: ${problem}` : "The person stopped that before it ended.");
    chat.step = null;
    run.halt = null;
  },
};
