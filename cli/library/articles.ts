import { MillwrightError } from "@/server/core/errors";
import type { ArticleDraft } from "@/server/core/library/article";
import { titleOf } from "@/server/core/run/plan/brief";
import { readTextFile } from "../read-text-file";
import { sayOfProject, table } from "./output";

export function list({ repo, slug }: { repo: string; slug?: string }): Promise<void> {
  return sayOfProject({ repo }, async ({ articles }, projectId) => {
    const all = await articles.list.query({ projectId });
    if (!slug)
      return (
        table(all.map((each) => [each.slug, each.kind, each.title, each.paths.join(" ")])) || "There are no articles."
      );
    const article = all.find((each) => each.slug === slug);
    if (!article) throw new MillwrightError("not-found", `This project has no article "${slug}".`);
    return article.text;
  });
}

type ArticleOptions = Partial<ArticleDraft> & { repo: string; file: string; slug: string };

export async function save({ repo, file, ...given }: ArticleOptions): Promise<void> {
  const text = await readTextFile(file);
  return sayOfProject({ repo, add: true }, async ({ articles }, projectId) => {
    const before = (await articles.list.query({ projectId })).find(({ slug }) => slug === given.slug);
    const article = { kind: "reference" as const, title: titleOf(text), ...before, ...given, text };
    await articles.save.mutate({ projectId, article, shown: before ?? null });
    return `Saved ${given.slug}.`;
  });
}

export function remove({ repo, slug }: { repo: string; slug: string }): Promise<void> {
  return sayOfProject({ repo }, ({ articles }, projectId) =>
    articles.remove.mutate({ projectId, slug }).then(() => `Removed ${slug}.`),
  );
}
