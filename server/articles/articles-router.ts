import { z } from "zod";
import { editFields } from "@/server/core/edit/edit-schemas";
import { articleChangeSchema, articleSchema, articlesAbout } from "@/server/core/library/article";
import { issueAt } from "@/server/core/run/lookup";
import { procedure, router } from "@/server/platform/trpc/trpc";
import { readRun } from "@/server/runs/read-run";
import { listArticles } from "./read-articles";
import { removeArticle, saveArticle } from "./save-article";

const view = procedure("view");
const curate = procedure("curate");
const project = z.object({ projectId: z.string() });

export const articlesRouter = router({
  list: view.input(project).query(({ input }) => listArticles(input.projectId)),
  linked: view.input(z.object({ runId: z.string(), issue: z.string() })).query(async ({ input }) => {
    const run = await readRun(input.runId);
    const linked = articlesAbout(await listArticles(run.projectId), issueAt(run, input.issue).contract);
    return linked.map(({ projectId, slug, title }) => ({ projectId, slug, title }));
  }),
  save: curate
    .input(
      project.extend({
        article: articleChangeSchema,
        basedOn: z.int().min(0).optional(),
        ...editFields(articleSchema),
      }),
    )
    .mutation(({ ctx: { actor }, input }) => saveArticle({ actor, ...input })),
  remove: curate
    .input(project.extend({ slug: z.string(), ...editFields(articleSchema) }))
    .mutation(({ ctx: { actor }, input }) => removeArticle({ actor, ...input })),
});
