import type { Chat } from "@/server/core/chat/chat";
import { resetChat } from "@/server/core/chat/chat-acts";
import { MillwrightError } from "@/server/core/errors";
import { parseModelId } from "@/server/core/models/model-id";
import { PROVIDERS } from "@/server/core/models/providers";
import { listConnections } from "@/server/models/connections";
import { loadOwner } from "@/server/platform/log/load-owner";
import { type ChatAccess, changeChat } from "./change-chat";
import { checkOwnChat, listChats } from "./find-chats";
import { knownModels, modelAtProvider, modelNamed } from "./pick-model";

/** What the browser or the terminal does next. */
export interface ChatAnswer {
  chatId: string | null;
  notice?: string;
  /** `clear` empties the view, and `open` shows `chatId` from its start. */
  view?: "clear" | "open";
}

interface SlashCommand {
  takes?: string;
  does: string;
  run(access: ChatAccess, given: string): Promise<Partial<ChatAnswer>>;
}

const DEFAULT_MODEL = "the instance's default";
const OWN_LANGUAGE = "the language that you write in";
const LANGUAGE = /^[\p{L}\p{M} ()_-]{2,40}$/u;

function set(access: ChatAccess, data: Partial<Pick<Chat, "model" | "language">>): Promise<string> {
  return changeChat(access, () => [{ type: "chat.set", data }]);
}

async function setModel(access: ChatAccess, model: string | null): Promise<ChatAnswer> {
  return { chatId: await set(access, { model }), notice: `The model is now ${model ?? DEFAULT_MODEL}.` };
}

const COMMANDS: Record<string, SlashCommand> = {
  help: {
    does: "list these commands",
    async run() {
      const lines = Object.entries(COMMANDS).map(
        ([name, { takes = "", does }]) => `${`/${name} ${takes}`.padEnd(26)}${does}`,
      );
      return { notice: lines.join("\n") };
    },
  },
  model: {
    takes: "[MODEL|default]",
    does: "show or change this conversation's model",
    async run(access, given) {
      const { current } = await knownModels(access.chatId);
      if (!given) return { notice: `The model is ${current ?? DEFAULT_MODEL}.` };
      return setModel(access, given.toLowerCase() === "default" ? null : modelNamed(given, current));
    },
  },
  provider: {
    takes: "[NAME [MODEL]]",
    does: "show or change its provider",
    async run(access, given) {
      const { current, all } = await knownModels(access.chatId);
      if (given) return setModel(access, modelAtProvider(given, all));
      const provider = current ? parseModelId(current).connection : DEFAULT_MODEL;
      const connected = await listConnections();
      const others =
        connected.length > 0 ? `Connected: ${connected.join(", ")}.` : `There are ${PROVIDERS.join(", ")}.`;
      return { notice: `The provider is ${provider}. ${others}` };
    },
  },
  lang: {
    takes: "[LANGUAGE|auto]",
    does: "show or fix the language of the answers",
    async run(access, given) {
      const says = (language: string | null): string => `The builder answers in ${language ?? OWN_LANGUAGE}.`;
      if (!given) return { notice: says(access.chatId && (await loadOwner<Chat>(access.chatId)).language) };
      if (!LANGUAGE.test(given))
        throw new MillwrightError("invalid", "Name a language, such as /lang German or /lang pt-BR.");
      const language = given.toLowerCase() === "auto" ? null : given;
      return { chatId: await set(access, { language }), notice: says(language) };
    },
  },
  clear: { does: "clear the view; the builder still remembers", run: async () => ({ view: "clear" }) },
  reset: {
    does: "clear the view, and have the builder forget",
    async run(access) {
      if (access.chatId) await changeChat(access, (chat) => resetChat(chat, access.actor));
      return { view: "clear", notice: "The builder starts afresh." };
    },
  },
  history: {
    takes: "[NUMBER|ID]",
    does: "list your conversations, or resume one",
    async run({ actor, chatId }, given) {
      const chats = await listChats(actor);
      if (given) {
        const id = chats[Number(given) - 1]?.id ?? given.slice(0, 100);
        await checkOwnChat({ actor, chatId: id });
        return { chatId: id, view: "open" };
      }
      if (chats.length === 0) return { notice: "You have no conversations yet." };
      const lines = chats.map(({ id, title, updatedAt }, index) => {
        const number = `${id === chatId ? "*" : " "}${String(index + 1).padStart(2)}`;
        return [number, id, updatedAt.toISOString().slice(0, 10), title].join("  ");
      });
      return { notice: `${lines.join("\n")}\nResume one with /history NUMBER.` };
    },
  },
  new: { does: "start another conversation", run: async () => ({ chatId: null, view: "open" }) },
};

/** Null for a message, which may well start with a path such as /tmp/notes. */
export async function runSlashCommand(access: ChatAccess, text: string): Promise<ChatAnswer | null> {
  const [, word, given = ""] = /^\/([a-z]{1,20})(?:\s+(.*))?$/is.exec(text) ?? [];
  if (!word) return null;
  const name = word.toLowerCase();
  const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  if (!command) throw new MillwrightError("invalid", `There is no command /${name}. /help lists them.`);
  if (given && !command.takes) throw new MillwrightError("invalid", `/${name} takes nothing after it. Send it alone.`);
  return { chatId: access.chatId, ...(await command.run(access, given)) };
}
