import type { Article } from "@/server/core/library/article";
import { prisma } from "@/server/platform/db/prisma";

export async function listArticles(projectId: string): Promise<Article[]> {
  const rows = await prisma().article.findMany({ where: { projectId, removed: false }, orderBy: { slug: "asc" } });
  return rows.map(({ state }) => state as unknown as Article);
}
