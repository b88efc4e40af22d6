import { foldWith, type ReducersOf } from "../work/decider";
import { workReducers } from "../work/evolve";
import { newWorkOwner } from "../work/state";
import type { Chat, ChatEvent, ChatEventData } from "./chat";
import { describeDecision } from "./describe";

const MAX_TITLE = 80;

function newChat({ id, by }: ChatEventData["chat.started"], at: number): Chat {
  return {
    ...newWorkOwner(id, at),
    personId: by.id,
    title: "",
    model: null,
    language: null,
    context: 0,
    messages: 0,
    steps: 0,
    step: null,
    card: null,
    news: [],
    unheard: [],
  };
}

function askBuilder(chat: Chat): void {
  chat.steps += 1;
  chat.step = { kind: "reply", number: chat.steps, news: chat.news.splice(0), said: chat.unheard.splice(0) };
}

const reducers: ReducersOf<Chat, ChatEventData> = {
  "chat.started": () => {},
  "chat.said": (chat, { text }) => {
    chat.title ||= Array.from(text.replace(/\s+/g, " ")).slice(0, MAX_TITLE).join("");
    chat.messages += 1;
    chat.unheard.push(text);
    askBuilder(chat);
  },
  "chat.set": (chat, { model = chat.model, language = chat.language }) => {
    chat.model = model;
    chat.language = language;
  },
  "chat.reset": (chat) => {
    chat.context += 1;
    chat.news = [];
    chat.unheard = [];
  },
  "chat.replied": (chat, { proposal }) => {
    chat.card = proposal && { ...proposal, id: chat.steps };
    chat.step = null;
  },
  "chat.decided": (chat, decided) => {
    const { card } = chat;
    chat.card = null;
    chat.news.push(describeDecision(decided));
    if (decided.decision !== "approved") return;
    if (card?.kind !== "run") return askBuilder(chat);
    chat.steps += 1;
    chat.step = { kind: "run", number: chat.steps, card, checkpoint: null };
  },
  "chat.checkpointed": ({ step }, { commit }) => {
    if (step?.kind === "run") step.checkpoint = commit;
  },
  "chat.ran": (chat, result) => {
    chat.news.push("answer" in result ? `The agent answered:\n${result.answer}` : `It failed: ${result.problem}`);
    askBuilder(chat);
  },
  "chat.stopped": (chat, { problem }) => {
    // If no call was made, as when there is no key, the builder has heard nothing of this step.
    if (chat.step?.kind === "reply" && !Object.values(chat.work).some(({ model }) => model)) {
      chat.news.push(...chat.step.news);
      chat.unheard.push(...chat.step.said);
    }
    chat.news.push(problem ? `That ended early: ${problem}` : "The person stopped that before it ended.");
    chat.step = null;
  },
};

export const { evolve, replay } = foldWith<Chat, ChatEvent>({
  start: newChat,
  reducers: { ...workReducers, ...reducers },
});
