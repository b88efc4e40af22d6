import { MillwrightError } from "@/server/core/errors";
import type { ArticleDraft } from "@/server/core/library/article";
import { titleOf } from "@/server/core/run/plan/brief";
import { readTextFile } from "../read-text-file";
import { sayOfProject, table } from "./output";

export function list(slug: string | undefined, { repo }: { repo: string }): Promise<void> {
  return sayOfProject({ repo }, async ({ articles }, projectId) => {
    const all = await articles.list.query({ projectId });
    const rows = all.map((each) => [each.slug, each.kind, each.title, each.paths.join(" ")]);
    if (!slug) return table(rows) || "There are no articles.";
    const article = all.find((each) => each.slug === slug);
    if (!article) throw new MillwrightError("not-found", `This project has no article "${slug}".`);
    return article.text;
  });
}

type ArticleOptions = Partial<ArticleDraft> & { repo: string };

export async function save(slug: string, file: string, { repo, ...given }: ArticleOptions): Promise<void> {
  const text = await readTextFile(file);
  return sayOfProject({ repo, add: true }, async ({ articles }, projectId) => {
    const before = (await articles.list.query({ projectId })).find((each) => each.slug === slug);
    const article = { kind: "reference" as const, title: titleOf(text), ...before, ...given, slug, text };
    await articles.save.mutate({ projectId, article, shown: before ?? null });
    return `Saved ${slug}.`;
  });
}

export function remove(slug: string, { repo }: { repo: string }): Promise<void> {
  return sayOfProject({ repo }, ({ articles }, projectId) =>
    articles.remove.mutate({ projectId, slug }).then(() => `Removed ${slug}.`),
  );
}
