import type { z } from "zod";
import { judgeIntake } from "@/server/core/forge/judge-intake";
import { LABELS, type Label, sameName } from "@/server/core/forge/labels";
import { canWrite } from "./comments";
import type { Dialect } from "./dialect";
import type { Forge, ForgeIssue } from "./forge";
import { unless } from "./forge-errors";
import { type ForgeLabel, issueShape, labelShape } from "./shapes";

type IssueActs =
  | "listLabelledIssues"
  | "readIssue"
  | "readLabelling"
  | "wasRemovedByOutsider"
  | "ensureLabels"
  | "changeLabels"
  | "closeIssue";

function toIssue({
  number,
  html_url,
  title,
  body,
  user,
  state,
  labels,
  updated_at,
}: z.infer<typeof issueShape>): ForgeIssue {
  const names = labels.map(({ name }) => name);
  return {
    number,
    url: html_url,
    title,
    body,
    author: user,
    open: state === "open",
    labels: names,
    updatedAt: updated_at,
  };
}

function holds(labels: ForgeLabel[], label: string): ForgeLabel | undefined {
  return labels.find(({ name }) => sameName(name, label));
}

export function issues(dialect: Dialect): Pick<Forge, IssueActs> {
  const { client } = dialect;
  const read = (number: number): Promise<z.infer<typeof issueShape>> =>
    client.read(issueShape, "GET ~/issues/{number}", { number });

  async function findOrCreate(wanted: Label[]): Promise<ForgeLabel[]> {
    const present = await client.list(labelShape, "GET ~/labels");
    const labels: ForgeLabel[] = [];
    for (const name of wanted) {
      labels.push(holds(present, name) ?? (await client.read(labelShape, "POST ~/labels", { name, ...LABELS[name] })));
    }
    return labels;
  }

  return {
    readIssue: async (number) => toIssue(await read(number)),

    async listLabelledIssues(label) {
      const listed = await client.list(issueShape, "GET ~/issues", {
        state: "open",
        labels: label,
        ...dialect.issuesOnly,
      });
      // Asked for a label that doesn't exist, Gitea lists every issue.
      return listed.filter(({ labels, pull_request }) => !pull_request && holds(labels, label)).map(toIssue);
    },

    async readLabelling(issue, label) {
      const last = (await dialect.listLabellings(issue.number)).findLast(
        (each) => each.added && sameName(each.label, label),
      );
      if (!last) return null;
      const { id, by, at } = last;
      const labellerCanWrite = await canWrite(dialect, by);
      const authorCanWrite = issue.author === by ? labellerCanWrite : await canWrite(dialect, issue.author);
      const verdict = judgeIntake({ labellerCanWrite, authorCanWrite, labelledAt: at, updatedAt: issue.updatedAt });
      return { id, by, at, verdict };
    },

    async wasRemovedByOutsider(issue, label) {
      const last = (await dialect.listLabellings(issue.number)).findLast((each) => sameName(each.label, label));
      return last?.added === false && !(await canWrite(dialect, last.by));
    },

    async ensureLabels() {
      await findOrCreate(Object.keys(LABELS) as Label[]);
    },

    async changeLabels({ number, add, remove }) {
      const { labels } = await read(number);
      const missing = add.filter((label) => !holds(labels, label));
      if (missing.length > 0) {
        await client.send("POST ~/issues/{number}/labels", {
          number,
          labels: (await findOrCreate(missing)).map(dialect.labelId),
        });
      }
      for (const label of remove.flatMap((name) => holds(labels, name) ?? [])) {
        await unless(
          [404],
          client.send("DELETE ~/issues/{number}/labels/{id}", { number, id: dialect.labelId(label) }),
        );
      }
    },

    async closeIssue(number) {
      if ((await read(number)).state === "open")
        await client.send("PATCH ~/issues/{number}", { number, state: "closed" });
    },
  };
}
