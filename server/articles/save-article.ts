import type { Edit } from "@/server/core/edit/edit-schemas";
import { mergeEdit } from "@/server/core/edit/merge-edit";
import { MillwrightError } from "@/server/core/errors";
import { type Article, type ArticleDraft, articleSchema, MAX_ARTICLES } from "@/server/core/library/article";
import type { Actor } from "@/server/core/team/actor";
import { prisma } from "@/server/platform/db/prisma";
import { changeLibrary } from "@/server/platform/log/change-library";
import { readProject } from "@/server/projects/read-project";
import { listArticles } from "./read-articles";

interface ArticleEdit extends Edit<ArticleDraft> {
  actor: Actor;
  projectId: string;
}

/** This includes removed articles, since their names and revisions still count. */
async function everyArticle(projectId: string): Promise<{ article: Article; removed: boolean }[]> {
  const rows = await prisma().article.findMany({ where: { projectId } });
  return rows.map(({ state, removed }) => ({ article: state as unknown as Article, removed }));
}

export async function saveArticle(
  options: ArticleEdit & {
    article: Partial<ArticleDraft> & { slug: string };
    /** In place of `shown`: the revision that was edited, or 0 for a new article. Without either, it is new. */
    basedOn?: number;
  },
): Promise<void> {
  const { actor: by, projectId, article: change, basedOn, overwrite } = options;
  const { slug } = change;
  const what = `the article ${slug}`;
  if (options.shown && options.shown.slug !== slug)
    throw new MillwrightError("invalid", "An article keeps its name, since plans refer to it. Add a new one instead.");
  await readProject(projectId);
  await changeLibrary(async (at) => {
    const all = await everyArticle(projectId);
    const stored = all.find(({ article }) => article.slug === slug);
    const current = stored && !stored.removed ? stored.article : null;
    const revision = stored?.article.revision ?? 0;
    if (basedOn && (!current || basedOn !== revision))
      throw new MillwrightError("conflict", `The article ${slug} has changed since you opened it. Open it again.`);
    const shown = basedOn ? undefined : (options.shown ?? null);
    if (shown === null && current)
      throw new MillwrightError("conflict", `The article ${slug} exists already. Choose another name.`);
    const article = mergeEdit({ what, schema: articleSchema, current, shown, change, overwrite });
    if (!current && all.filter(({ removed }) => !removed).length >= MAX_ARTICLES)
      throw new MillwrightError("invalid", `A project has at most ${MAX_ARTICLES} articles. Remove one first.`);
    return [{ type: "article.saved", data: { ...article, projectId, revision: revision + 1, author: by, at, by } }];
  });
}

export function removeArticle({ actor: by, projectId, slug, ...edit }: ArticleEdit & { slug: string }): Promise<void> {
  return changeLibrary(async () => {
    const current = (await listArticles(projectId)).find((article) => article.slug === slug);
    if (!current) throw new MillwrightError("not-found", `This project has no article "${slug}".`);
    const restsOn = articleSchema.keyof().options;
    mergeEdit({ ...edit, what: `the article ${slug}`, schema: articleSchema, current, change: {}, restsOn });
    return [{ type: "article.removed", data: { ...current, by } }];
  });
}

/** Adds the scribe's articles, except where an article of that name exists or a person has removed one. */
export function addFirstArticles({ projectId, drafts }: { projectId: string; drafts: ArticleDraft[] }): Promise<void> {
  return changeLibrary(async (at) => {
    const taken = new Set((await everyArticle(projectId)).map(({ article }) => article.slug));
    return drafts
      .filter(({ slug }) => !taken.has(slug))
      .map((draft): Article => ({ ...draft, projectId, revision: 1, author: null, at }))
      .map((data) => ({ type: "article.saved", data }));
  });
}
