"use client";

import { QueryClientProvider } from "@tanstack/react-query";
import { ThemeProvider } from "next-themes";
import { Tooltip } from "radix-ui";
import type { CSSProperties, ReactNode } from "react";
import { Toaster } from "sonner";
import { queryClient } from "@/app/_lib/trpc";

const TOAST_STYLE = {
  fontFamily: "inherit",
  "--normal-bg": "var(--color-raised)",
  "--normal-text": "var(--color-fg)",
  "--normal-border": "var(--color-line-strong)",
} as CSSProperties;

export function Providers({ nonce, children }: { nonce?: string; children: ReactNode }): ReactNode {
  return (
    <ThemeProvider attribute="class" nonce={nonce} disableTransitionOnChange>
      <QueryClientProvider client={queryClient}>
        <Tooltip.Provider delayDuration={400}>{children}</Tooltip.Provider>
        <Toaster
          style={TOAST_STYLE}
          toastOptions={{ classNames: { error: "[&_svg]:text-danger", success: "[&_svg]:text-success" } }}
        />
      </QueryClientProvider>
    </ThemeProvider>
  );
}
