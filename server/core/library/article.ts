import { z } from "zod";
import type { Contract } from "@/server/core/run/plan/contract";
import type { Actor } from "@/server/core/team/actor";
import { someFieldsOf } from "../edit/edit-schemas";
import { ARTICLE_KINDS } from "./article-kinds";
import { claimsTouch, pathsSchema } from "./paths";
import { withinTokens } from "./within-tokens";

export const MAX_ARTICLES = 200;
const PROMPT_TOKENS = 12_000;

export const articleSchema = z.object({
  slug: z
    .string()
    .max(64)
    .regex(
      /^[a-z0-9]+(-[a-z0-9]+)*$/,
      "Name an article in lower-case letters, digits and hyphens, such as data-model.",
    ),
  kind: z.enum(ARTICLE_KINDS),
  title: z.string().trim().min(1, "An article needs a title.").max(200),
  text: z
    .string()
    .trim()
    .min(1, "An article needs some text.")
    .max(20_000, "An article has at most 20,000 characters. Split it in two.")
    .overwrite((text) => text.replace(/\r\n?/g, "\n")),
  paths: pathsSchema.default([]).describe("Issues that claim any of these get the article; `.` is every issue"),
});
export type ArticleDraft = z.infer<typeof articleSchema>;

/** A field that is left out stays as it is. */
export const articleChangeSchema = someFieldsOf(articleSchema).extend({ slug: articleSchema.shape.slug });

export interface Article extends ArticleDraft {
  projectId: string;
  revision: number;
  /** Null for the scribe. */
  author: Actor | null;
  at: number;
}

/** Those that the contract names come first, and then those about its claims. */
export function articlesAbout(
  articles: readonly Article[],
  contract: Pick<Contract, "claims" | "articles">,
): Article[] {
  const touches = claimsTouch(contract.claims);
  const named = articles.filter(({ slug }) => contract.articles?.includes(slug));
  return withinTokens([...new Set([...named, ...articles.filter(({ paths }) => touches(paths))])], PROMPT_TOKENS);
}
