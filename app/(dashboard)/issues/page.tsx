"use client";

import type { ReactNode } from "react";
import { Page } from "@/app/_ui/page-frame";
import { IssueBrowser } from "../_parts/issue-browser";
import { useChanges } from "../_parts/use-stream";

export default function IssuesPage(): ReactNode {
  useChanges();
  return (
    <Page title="Issues" width="full">
      <IssueBrowser />
    </Page>
  );
}
