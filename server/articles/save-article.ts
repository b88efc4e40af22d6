import type { Actor } from "@/server/core/actor";
import { MillwrightError } from "@/server/core/errors";
import { type Article, type ArticleDraft, MAX_ARTICLES } from "@/server/core/library/article";
import { changeLibrary } from "@/server/platform/log/change-library";
import { readProject } from "@/server/projects/read-project";
import { listArticles, readArticle } from "./read-articles";

export async function saveArticle(options: {
  actor: Actor;
  projectId: string;
  article: ArticleDraft;
  /** The revision that was edited, or 0 for a new article. */
  basedOn: number;
}): Promise<void> {
  const { actor: by, projectId, article, basedOn } = options;
  await readProject(projectId);
  await changeLibrary(async (at) => {
    const all = await listArticles(projectId);
    const revision = all.find(({ slug }) => slug === article.slug)?.revision ?? 0;
    if (revision !== basedOn) {
      const problem =
        basedOn === 0 ? "exists already. Choose another name." : "has changed since you opened it. Open it again.";
      throw new MillwrightError("conflict", `The article ${article.slug} ${problem}`);
    }
    if (revision === 0 && all.length >= MAX_ARTICLES)
      throw new MillwrightError("invalid", `A project has at most ${MAX_ARTICLES} articles. Remove one first.`);
    return [{ type: "article.saved", data: { ...article, projectId, revision: revision + 1, author: by, at, by } }];
  });
}

export function removeArticle({
  actor: by,
  ...which
}: {
  actor: Actor;
  projectId: string;
  slug: string;
}): Promise<void> {
  return changeLibrary(async () => [{ type: "article.removed", data: { ...(await readArticle(which)), by } }]);
}

/** The scribe's, which never replace one that exists. */
export function addFirstArticles({ projectId, drafts }: { projectId: string; drafts: ArticleDraft[] }): Promise<void> {
  return changeLibrary(async (at) => {
    const taken = new Set((await listArticles(projectId)).map(({ slug }) => slug));
    return drafts
      .filter(({ slug }) => !taken.has(slug))
      .map((draft): Article => ({ ...draft, projectId, revision: 1, author: null, at }))
      .map((data) => ({ type: "article.saved", data }));
  });
}
