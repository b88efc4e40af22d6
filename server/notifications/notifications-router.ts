import { randomUUID } from "node:crypto";
import { z } from "zod";
import { MillwrightError } from "@/server/core/errors";
import { webUrlSchema } from "@/server/core/settings/web-address";
import { instanceUrl } from "@/server/platform/auth/instance-url";
import { prisma } from "@/server/platform/db/prisma";
import { procedure, router } from "@/server/platform/trpc/trpc";
import { idSchema, nameSchema } from "@/server/team/schemas";
import { addChannel, findChannel, removeChannel } from "./channels";
import { postMessage } from "./post-message";

const manage = procedure("manage-instance");

export const notificationsRouter = router({
  list: manage.query(() => prisma().channel.findMany({ orderBy: { createdAt: "asc" } })),
  add: manage
    .input(
      z.object({
        kind: z.enum(["webhook", "slack"]),
        name: nameSchema,
        url: webUrlSchema,
        projectId: z.string().min(1).max(100).optional(),
      }),
    )
    .mutation(({ ctx: { actor }, input }) => addChannel({ actor, ...input })),
  remove: manage.input(idSchema).mutation(({ ctx: { actor }, input }) => removeChannel({ actor, ...input })),
  test: manage.input(idSchema).mutation(async ({ input }) => {
    const data = {
      title: "This is a test. You will hear from Millwright here when a person is needed.",
      url: instanceUrl(),
    };
    const message = { id: `msg_${randomUUID()}`, type: "test" as const, timestamp: new Date().toISOString(), data };
    const problem = await postMessage({ channel: await findChannel(input.id), message });
    if (problem) throw new MillwrightError("unavailable", problem);
  }),
});
