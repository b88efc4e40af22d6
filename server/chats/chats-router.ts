import { z } from "zod";
import { stopChat } from "@/server/core/chat/chat-acts";
import { procedure, router } from "@/server/platform/trpc/trpc";
import { changeChat } from "./change-chat";
import { decideCard } from "./decide-card";
import { checkOwnChat, listChats } from "./find-chats";
import { sendLine } from "./send-line";
import { streamChat } from "./stream-chat";

const manage = procedure("manage-agents");
const chat = z.object({ chatId: z.string().regex(/^[\w-]{1,100}$/, "That is not the id of a conversation.") });
const own = manage.input(chat).use(async ({ ctx: { actor }, input, next }) => {
  await checkOwnChat({ actor, ...input });
  return next();
});

export const chatsRouter = router({
  list: manage.query(({ ctx }) => listChats(ctx.actor)),
  watch: own.subscription(({ input, signal }) => streamChat(input.chatId, signal)),
  send: manage
    .input(z.object({ chatId: chat.shape.chatId.nullable().default(null), text: z.string() }))
    .mutation(async ({ ctx: { actor }, input: { chatId, text } }) => {
      if (chatId) await checkOwnChat({ actor, chatId });
      return sendLine({ actor, chatId, text });
    }),
  decide: own
    .input(z.object({ card: z.int(), approve: z.boolean() }))
    .mutation(({ ctx: { actor }, input }) => decideCard({ actor, ...input })),
  stop: own.mutation(async ({ ctx: { actor }, input }) => void (await changeChat({ actor, ...input }, stopChat))),
});
