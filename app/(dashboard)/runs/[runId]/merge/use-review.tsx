import { MessageSquareWarning, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { plural } from "@/app/_lib/format";
import { trpcClient } from "@/app/_lib/trpc";
import type { Action } from "@/app/_lib/use-commands";
import { IconButton } from "@/app/_ui/button";
import { Field, Select } from "@/app/_ui/inputs";
import { Markdown } from "@/app/_ui/markdown";
import { placeOf } from "@/server/core/evidence/wording";
import { type Ask, CommentField } from "../../../_parts/acts";
import type { DiffNote } from "../../../_parts/diff/diff-lines";
import { Code } from "../../../_parts/text";
import { useDraft } from "../../../_parts/use-draft";
import { useFindingScope } from "../run-context";

interface DraftComment {
  file: string;
  line: number;
  text: string;
}

interface DraftReview {
  notes: DiffNote[];
  comment: (place: Omit<DraftComment, "text">) => void;
  requestChanges: Action;
}

function Unsent({ text, onRemove }: { text: string; onRemove: () => void }): ReactNode {
  return (
    <div className="flex items-start gap-2 py-2 pr-2 pl-4">
      <div className="min-w-0 flex-1">
        <p className="caption">Your comment, sent when you request changes</p>
        <Markdown keepsSpaces>{text}</Markdown>
      </div>
      <IconButton size="sm" icon={Trash2} label="Remove the comment" onClick={onRemove} />
    </div>
  );
}

/** Comments on a commit's lines, gathered in this browser and sent together. */
export function useReview({ commit, ask }: { commit: string; ask: Ask }): DraftReview {
  const { runId, issues } = useFindingScope();
  const [comments, save] = useDraft<DraftComment[]>(`review:${runId}`, []);
  const fields = (
    <>
      {comments.map((comment) => (
        <p key={placeOf(comment) + comment.text} className="wrap-anywhere">
          <Code>{placeOf(comment)}</Code> {comment.text}
        </p>
      ))}
      <CommentField
        runId={runId}
        label={comments.length > 0 ? "Anything else" : "What should change"}
        optional={comments.length > 0}
      />
      <Field
        label="For the coder of"
        hint="Comments on lines go to one coder together, and so do these words unless you choose. If they do not all belong to one issue, they become an issue of their own."
      >
        <Select name="issue" options={issues ?? []}>
          <option value="">Whichever issue it belongs to, or a new one</option>
        </Select>
      </Field>
    </>
  );
  const request = (): void =>
    ask({
      title: "Request changes",
      description:
        "Each request becomes a criterion that a reviewer checks. It needs no new plan, and lands on the same branch after the same gates.",
      fields,
      submit: "Send to a coder",
      success: "Changes requested",
      async send({ text }) {
        const general = text("text").trim() ? [{ text: text("text"), issue: text("issue") || null }] : [];
        await trpcClient.issues.requestChanges.mutate({ runId, commit, comments: [...comments, ...general] });
        save(null);
      },
    });
  return {
    notes: comments.map((comment, index) => ({
      ...comment,
      key: `comment ${index}`,
      node: <Unsent text={comment.text} onRemove={() => save(comments.toSpliced(index, 1))} />,
    })),
    comment: (place) =>
      ask({
        title: `Comment on ${placeOf(place)}`,
        fields: <CommentField runId={runId} label="Comment" />,
        submit: "Add the comment",
        send: async ({ text }) => save([...comments, { ...place, text: text("text") }]),
      }),
    requestChanges: {
      label: comments.length > 0 ? `Request changes (${plural(comments.length, "comment")})` : "Request changes",
      icon: MessageSquareWarning,
      run: request,
    },
  };
}
