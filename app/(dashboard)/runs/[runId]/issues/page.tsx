"use client";

import type { ReactNode } from "react";
import { IssueBrowser } from "../../../_parts/issue-browser";
import { useRun } from "../run-context";

export default function RunIssuesPage(): ReactNode {
  return <IssueBrowser runId={useRun().runId} />;
}
