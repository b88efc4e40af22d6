import { sameName } from "@/server/core/forge/labels";
import { forgeText } from "@/server/core/forge/neutralise";
import type { Dialect } from "./dialect";
import { commentOf, type ForgeComment, reviewShape } from "./shapes";

/** GitHub takes 65,536 characters. */
export const MAX_BODY = 65_000;

const MARK = "<!-- millwright:status -->";

/** Comments on issues and pull requests. Only those of people with write access are read, oldest first. */
export class Comments {
  constructor(private readonly dialect: Dialect) {}

  async read(number: number): Promise<ForgeComment[]> {
    return this.fromWriters(await this.readConversation(number));
  }

  /** A pull request's reviews, line comments and conversation. */
  async readWithReviews(number: number): Promise<ForgeComment[]> {
    const all = await this.dialect.client.list(reviewShape, "GET ~/pulls/{number}/reviews", { number });
    const reviews = all.filter(({ state, dismissed }) => !dismissed && !/PENDING|DISMISSED|REQUEST_REVIEW/.test(state));
    // The words that come with an approval ask for no change.
    const summaries = reviews
      .filter(({ state }) => state !== "APPROVED")
      .map((review) => commentOf("review", { ...review, created_at: review.submitted_at ?? 0 }));
    const onLines = await this.dialect.readLineComments(number, reviews);
    return this.fromWriters([...summaries, ...onLines, ...(await this.readConversation(number))]);
  }

  /** Writes Millwright's one comment, or edits it in place. */
  async setStatus({ number, body: text }: { number: number; body: string }): Promise<void> {
    const { client, readLogin, listComments } = this.dialect;
    const body = `${MARK}\n${forgeText(text.trim(), MAX_BODY)}`;
    const [self, all] = await Promise.all([readLogin(), listComments(number)]);
    const [own, ...repeats] = all.filter((comment) => sameName(comment.user, self) && comment.body.startsWith(MARK));
    if (!own) await client.send("POST ~/issues/{number}/comments", { number, body });
    else if (own.body !== body) await client.send("PATCH ~/issues/comments/{id}", { id: own.id, body });
    // A call that timed out can still land after its repeat.
    for (const { id } of repeats) await client.send("DELETE ~/issues/comments/{id}", { id });
  }

  private async fromWriters(all: ForgeComment[]): Promise<ForgeComment[]> {
    const written = all.filter(({ body }) => body.trim());
    const writers = new Set<string>();
    for (const author of new Set(written.map(({ author }) => author))) {
      if (await this.dialect.canWrite(author)) writers.add(author);
    }
    return written.filter(({ author }) => writers.has(author)).sort((a, b) => a.at - b.at);
  }

  /** Millwright's comment is told by its mark, as the token may belong to a person who comments too. */
  private async readConversation(number: number): Promise<ForgeComment[]> {
    return (await this.dialect.listComments(number))
      .filter(({ body }) => !body.startsWith(MARK))
      .map((comment) => commentOf("comment", comment));
  }
}
