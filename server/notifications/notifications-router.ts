import { randomUUID } from "node:crypto";
import { MillwrightError } from "@/server/core/errors";
import { instanceUrl } from "@/server/platform/auth/instance-url";
import { prisma } from "@/server/platform/db/prisma";
import { procedure, router } from "@/server/platform/trpc/trpc";
import { idSchema } from "@/server/team/schemas";
import { addChannel, findChannel, newChannelSchema, removeChannel } from "./channels";
import { postMessage } from "./post-message";

const manage = procedure("manage-instance");

export const notificationsRouter = router({
  list: manage.query(() => prisma().channel.findMany({ orderBy: { createdAt: "asc" } })),
  add: manage.input(newChannelSchema).mutation(({ ctx, input }) => addChannel(ctx.actor, input)),
  remove: manage.input(idSchema).mutation(({ ctx, input }) => removeChannel(ctx.actor, input.id)),
  test: manage.input(idSchema).mutation(async ({ input }) => {
    const data = {
      title: "This is a test. You will hear from Millwright here when a person is needed.",
      url: instanceUrl(),
    };
    const message = { id: `msg_${randomUUID()}`, type: "test" as const, timestamp: new Date().toISOString(), data };
    const problem = await postMessage(await findChannel(input.id), message);
    if (problem) throw new MillwrightError("unavailable", problem);
  }),
});
