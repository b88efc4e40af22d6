"use client";

import { useQuery } from "@tanstack/react-query";
import { BookOpen, Pencil, Plus, Trash2 } from "lucide-react";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { sentence } from "@/app/_lib/format";
import { trpc, trpcClient } from "@/app/_lib/trpc";
import { useCan } from "@/app/_lib/use-me";
import { Badge } from "@/app/_ui/badge";
import { Button } from "@/app/_ui/button";
import { Section } from "@/app/_ui/card";
import { Field, Input, Select, Textarea } from "@/app/_ui/inputs";
import { Markdown } from "@/app/_ui/markdown";
import { EmptyState, Loaded } from "@/app/_ui/states";
import { Time } from "@/app/_ui/time";
import type { Article } from "@/server/core/library/article";
import { ARTICLE_KINDS } from "@/server/core/library/article-kinds";
import { ActionButtons, type Ask, type Question, useQuestion } from "../../../_parts/acts";
import { codes, Facts, FoldCard } from "../../../_parts/text";
import { useProject } from "../use-project";

function articleQuestion(projectId: string, article?: Article): Question {
  const fields = (
    <div className="grid gap-4 sm:grid-cols-4">
      <Field label="Title" className="sm:col-span-2">
        <Input name="title" required maxLength={200} defaultValue={article?.title} />
      </Field>
      <Field label="Name" hint="As plans name it.">
        <Input name="slug" required placeholder="data-model" readOnly={Boolean(article)} defaultValue={article?.slug} />
      </Field>
      <Field label="Kind">
        <Select
          options={ARTICLE_KINDS.map((kind) => [kind, sentence(kind)])}
          name="kind"
          defaultValue={article?.kind ?? "reference"}
        />
      </Field>
      <Field label="Text" className="col-span-full">
        <Textarea name="text" required rows={12} defaultValue={article?.text} />
      </Field>
      <Field
        label="Paths"
        hint="One a line. Issues that claim any of them get the article; a dot means every issue."
        className="col-span-full"
      >
        <Textarea name="paths" rows={2} defaultValue={article?.paths.join("\n")} mono />
      </Field>
    </div>
  );
  return {
    title: article ? `Edit ${article.slug}` : "New article",
    wide: true,
    submit: "Save",
    success: "Saved",
    fields,
    send: ({ text, lines, overwrite }) =>
      trpcClient.articles.save.mutate({
        projectId,
        shown: article ?? null,
        overwrite,
        article: {
          slug: text("slug").trim(),
          kind: text("kind") as Article["kind"],
          title: text("title"),
          text: text("text"),
          paths: lines("paths"),
        },
      }),
  };
}

function ArticleCard({ article, ask }: { article: Article; ask: Ask }): ReactNode {
  const { projectId, slug, title, kind, text, paths, author, at } = article;
  const removal: Question = {
    title: `Remove ${slug}?`,
    submit: "Remove",
    success: "Removed",
    send: ({ overwrite }) => trpcClient.articles.remove.mutate({ projectId, slug, shown: article, overwrite }),
  };
  const actions = [
    { label: "Remove", icon: Trash2, run: () => ask(removal) },
    { label: "Edit", icon: Pencil, run: () => ask(articleQuestion(projectId, article)) },
  ];
  const summary = (
    <>
      <span className="min-w-0 flex-1 truncate font-medium">{title}</span>
      <span className="caption max-sm:hidden">
        {author?.name ?? "The scribe"}, <Time at={at} />
      </span>
      <Badge>{sentence(kind)}</Badge>
    </>
  );
  return (
    <FoldCard summary={summary} open={useSearchParams().get("article") === slug}>
      <Markdown>{text}</Markdown>
      <div className="flex flex-wrap items-end gap-2">
        <Facts
          className="flex-1"
          facts={[
            ["Name", codes([slug])],
            ["Paths", codes(paths) || "None; only issues that name it get it"],
          ]}
        />
        {useCan("curate") && <ActionButtons size="sm" actions={actions} />}
      </div>
    </FoldCard>
  );
}

export default function ArticlesPage(): ReactNode {
  const projectId = useProject().id;
  const [dialog, ask] = useQuestion();
  const add = useCan("curate") && (
    <Button icon={Plus} onClick={() => ask(articleQuestion(projectId))}>
      New article
    </Button>
  );
  const empty = (
    <EmptyState icon={BookOpen} title="No articles yet">
      The scribe writes the first ones when the project's first run has finished.
    </EmptyState>
  );
  return (
    <Section
      title="Articles"
      description="What coders should know about this project. Reviewers never get them."
      actions={add}
    >
      <Loaded query={useQuery(trpc.articles.list.queryOptions({ projectId }))} empty={empty}>
        {(articles) => articles.map((article) => <ArticleCard key={article.slug} article={article} ask={ask} />)}
      </Loaded>
      {dialog}
    </Section>
  );
}
