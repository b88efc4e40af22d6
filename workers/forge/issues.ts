import { LABELS, type Label, sameName } from "@/server/core/forge/labels";
import type { Dialect } from "./dialect";
import { unless } from "./forge-errors";
import { type ForgeIssue, type ForgeLabel, issueShape, type Labelling, labelShape } from "./shapes";

type IntakeVerdict = "start" | "untrusted" | "changed";

/** A forge stamps the issue a moment after the label. */
const STAMP_LAG_MS = 2000;

export function findLabel(labels: ForgeLabel[], label: string): ForgeLabel | undefined {
  return labels.find(({ name }) => sameName(name, label));
}

/** A repository's issues, and their labels. */
export class Issues {
  constructor(private readonly dialect: Dialect) {}

  read(number: number): Promise<ForgeIssue> {
    return this.dialect.client.read(issueShape, "GET ~/issues/{number}", { number });
  }

  /** Open issues only. */
  async listLabelled(label: Label): Promise<ForgeIssue[]> {
    const { client, issuesOnly } = this.dialect;
    const listed = await client.list(issueShape, "GET ~/issues", { state: "open", labels: label, ...issuesOnly });
    // Asked for a label that doesn't exist, Gitea lists every issue.
    return listed.filter(({ labels, isPullRequest }) => !isPullRequest && findLabel(labels, label));
  }

  /**
   * Who last added the label, if anyone did, and whether the issue's text is what a person with write access vouched
   * for by that. Forges don't say when the text was last edited, only the issue, so any later change to a stranger's
   * issue asks for a new labelling.
   */
  async readLabelling(issue: ForgeIssue, label: Label): Promise<(Labelling & { verdict: IntakeVerdict }) | null> {
    const labellings = await this.dialect.listLabellings(issue.number);
    const last = labellings.findLast((each) => each.added && sameName(each.label, label));
    if (!last) return null;
    if (!(await this.dialect.canWrite(last.by))) return { ...last, verdict: "untrusted" };
    const isUnchanged = issue.updatedAt <= last.at + STAMP_LAG_MS;
    const isVouched = isUnchanged || issue.author === last.by || (await this.dialect.canWrite(issue.author));
    return { ...last, verdict: isVouched ? "start" : "changed" };
  }

  /** Whether the label was last taken off by someone without write access, as GitHub's triage role can. */
  async wasRemovedByOutsider(issue: ForgeIssue, label: Label): Promise<boolean> {
    const last = (await this.dialect.listLabellings(issue.number)).findLast((each) => sameName(each.label, label));
    return last?.added === false && !(await this.dialect.canWrite(last.by));
  }

  /** Finds these of Millwright's labels, by default all, and creates those that the repository lacks. */
  async ensureLabels(wanted = Object.keys(LABELS) as Label[]): Promise<ForgeLabel[]> {
    const { client } = this.dialect;
    const present = await client.list(labelShape, "GET ~/labels");
    const labels: ForgeLabel[] = [];
    for (const name of wanted) {
      const found = findLabel(present, name);
      labels.push(found ?? (await client.read(labelShape, "POST ~/labels", { name, ...LABELS[name] })));
    }
    return labels;
  }

  async changeLabels({ number, add, remove }: { number: number; add: Label[]; remove: Label[] }): Promise<void> {
    const { client, labelId } = this.dialect;
    const { labels } = await this.read(number);
    const missing = add.filter((label) => !findLabel(labels, label));
    if (missing.length > 0) {
      const ids = (await this.ensureLabels(missing)).map(labelId);
      await client.send("POST ~/issues/{number}/labels", { number, labels: ids });
    }
    for (const label of remove.flatMap((name) => findLabel(labels, name) ?? [])) {
      await unless([404], client.send("DELETE ~/issues/{number}/labels/{id}", { number, id: labelId(label) }));
    }
  }

  /** A forge closes a pull request in the same way. */
  async close(number: number): Promise<void> {
    if ((await this.read(number)).open)
      await this.dialect.client.send("PATCH ~/issues/{number}", { number, state: "closed" });
  }
}
