import { MillwrightError } from "@/server/core/errors";
import type { Article } from "@/server/core/library/article";
import { prisma } from "@/server/platform/db/prisma";

export async function listArticles(projectId: string): Promise<Article[]> {
  const rows = await prisma().article.findMany({ where: { projectId, removed: false }, orderBy: { slug: "asc" } });
  return rows.map(({ state }) => state as unknown as Article);
}

export async function readArticle({ projectId, slug }: { projectId: string; slug: string }): Promise<Article> {
  const row = await prisma().article.findFirst({ where: { projectId, slug, removed: false } });
  if (!row) throw new MillwrightError("not-found", `This project has no article "${slug}".`);
  return row.state as unknown as Article;
}
