"use client";

import type { ReactNode } from "react";
import { SETTINGS, useAllowed } from "@/app/_shell/navigation";
import { Page } from "@/app/_ui/page-frame";
import { NavTabs } from "@/app/_ui/tabs";

export default function SettingsLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <Page title="Settings" width="narrow" toolbar={<NavTabs label="Settings" links={useAllowed(SETTINGS)} />}>
      {children}
    </Page>
  );
}
