import { z } from "zod";
import { acceptLinks } from "@/server/attachments/accept-links";
import { editFields } from "@/server/core/edit/edit-schemas";
import { describeTiming, nextTime, parseTiming } from "@/server/core/recurring/timing";
import { askedProjects } from "@/server/platform/trpc/project-scope";
import { procedure, router } from "@/server/platform/trpc/trpc";
import { listRecurrences, readRecurrence } from "./read-recurrences";
import {
  addRecurrence,
  deleteRecurrence,
  editRecurrence,
  pauseRecurrence,
  resumeRecurrence,
  wordingSchema,
} from "./recurrence-acts";

const file = procedure("file-brief");
const named = z.object({ id: z.string().regex(/^\w{1,40}$/, "That is not the id of a recurring brief.") });
const timing = wordingSchema.pick({ schedule: true, timeZone: true });

export const recurringRouter = router({
  list: procedure("view")
    .input(z.object({ projectId: z.string().optional() }))
    .query(({ ctx, input }) => listRecurrences(askedProjects(ctx, input))),
  get: procedure("view")
    .input(named)
    .query(({ ctx, input }) => readRecurrence(input.id, ctx.projectIds)),
  /** What a schedule means, or what is wrong with it, before it is saved. */
  explain: procedure("view")
    .input(timing)
    .query(({ input }) => {
      const parsed = parseTiming(input, Date.now());
      return { ...parsed, schedule: describeTiming(parsed), nextAt: nextTime(parsed, Date.now()) };
    }),
  add: file.input(wordingSchema.extend({ projectId: z.string() })).mutation(async ({ ctx, input }) => {
    await acceptLinks(ctx, input.projectId, input.brief);
    return { id: await addRecurrence(ctx, input) };
  }),
  edit: file
    .input(wordingSchema.partial().extend({ ...named.shape, ...editFields(wordingSchema.partial()) }))
    .mutation(async ({ ctx, input }) => {
      if (input.brief) await acceptLinks(ctx, (await readRecurrence(input.id, ctx.projectIds)).projectId, input.brief);
      return editRecurrence(ctx, input);
    }),
  pause: file.input(named).mutation(({ ctx, input }) => pauseRecurrence(ctx, input.id)),
  resume: file.input(named).mutation(({ ctx, input }) => resumeRecurrence(ctx, input.id)),
  delete: file.input(named).mutation(({ ctx, input }) => deleteRecurrence(ctx, input.id)),
});
