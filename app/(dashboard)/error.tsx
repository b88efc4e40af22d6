"use client";

import type { ReactNode } from "react";
import { Page } from "@/app/_ui/page-frame";
import { ErrorState } from "@/app/_ui/states";

export default function PageError({ error, reset }: { error: Error; reset: () => void }): ReactNode {
  return (
    <Page title="Error">
      <ErrorState error={error} retry={reset} />
    </Page>
  );
}
