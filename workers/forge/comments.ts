import { sameName } from "@/server/core/forge/labels";
import { forgeText } from "@/server/core/forge/neutralise";
import type { Dialect } from "./dialect";
import type { Forge, ForgeComment } from "./forge";
import { reviewShape } from "./shapes";

/** GitHub takes 65,536 characters. */
export const MAX_BODY = 65_000;

const MARK = "<!-- millwright:status -->";

/** The forge is asked every time, so that access which was taken away counts at once. */
export async function canWrite(dialect: Dialect, login: string): Promise<boolean> {
  return login !== "" && ["write", "admin", "owner"].includes((await dialect.readPermission(login)) ?? "");
}

export function comments(dialect: Dialect): Pick<Forge, "readComments" | "readReviewComments" | "setStatusComment"> {
  const { client } = dialect;

  async function fromWriters(all: ForgeComment[]): Promise<ForgeComment[]> {
    const written = all.filter(({ body }) => body.trim());
    const writers = new Set<string>();
    for (const author of new Set(written.map(({ author }) => author))) {
      if (await canWrite(dialect, author)) writers.add(author);
    }
    return written.filter(({ author }) => writers.has(author)).sort((a, b) => a.at - b.at);
  }

  /** Millwright's comment is told by its mark, as the token may belong to a person who comments too. */
  async function readConversation(number: number): Promise<ForgeComment[]> {
    return (await dialect.listComments(number))
      .filter(({ body }) => !body.startsWith(MARK))
      .map(({ id, user, body, created_at }) => ({ id: `comment-${id}`, author: user, body, at: created_at }));
  }

  return {
    readComments: async (number) => fromWriters(await readConversation(number)),

    async readReviewComments(number) {
      const all = await client.list(reviewShape, "GET ~/pulls/{number}/reviews", { number });
      const reviews = all.filter(
        ({ state, dismissed }) => !dismissed && !/PENDING|DISMISSED|REQUEST_REVIEW/.test(state),
      );
      // The words that come with an approval ask for no change.
      const summaries = reviews
        .filter(({ state }) => state !== "APPROVED")
        .map(({ id, user, body, submitted_at }) => ({ id: `review-${id}`, author: user, body, at: submitted_at ?? 0 }));
      const onLines = await dialect.readLineComments(number, reviews);
      return fromWriters([...summaries, ...onLines, ...(await readConversation(number))]);
    },

    async setStatusComment({ number, body: text }) {
      const body = `${MARK}\n${forgeText(text.trim(), MAX_BODY)}`;
      const [self, all] = await Promise.all([dialect.readLogin(), dialect.listComments(number)]);
      const [own, ...repeats] = all.filter((comment) => sameName(comment.user, self) && comment.body.startsWith(MARK));
      if (!own) await client.send("POST ~/issues/{number}/comments", { number, body });
      else if (own.body !== body) await client.send("PATCH ~/issues/comments/{id}", { id: own.id, body });
      // A call that timed out can still land after its repeat.
      for (const { id } of repeats) await client.send("DELETE ~/issues/comments/{id}", { id });
    },
  };
}
