import type { FindingChange } from "../findings/events";
import type { IssueCommit } from "../issues/state";
import type { Train } from "./state";

export interface TrainEventData {
  "train.started": Omit<Train, "composed" | "result">;
  "train.composed": { commit: string; relocked: boolean };
  "train.tested": NonNullable<Train["result"]>;
  "train.abandoned": { suspects: IssueCommit[] };
  "train.landed": { commit: string; issues: string[]; keepsApprovals: boolean };
  "last-review.started": { generation: number; base: string; commit: string };
  "last-review.finished": { findings: FindingChange[] };
}
