"use client";

import { Compass } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "./_ui/button";
import { EmptyState } from "./_ui/states";

export default function NotFound(): ReactNode {
  return (
    <main className="grid min-h-dvh place-items-center">
      <title>Not found · Millwright</title>
      <EmptyState
        icon={Compass}
        title="There is no page here"
        action={<ButtonLink href="/">Go to the inbox</ButtonLink>}
      >
        Check the address, or start again from the inbox.
      </EmptyState>
    </main>
  );
}
