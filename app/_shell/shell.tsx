"use client";

import { useQuery } from "@tanstack/react-query";
import { Menu, Search } from "lucide-react";
import { Dialog } from "radix-ui";
import { type ReactNode, useState } from "react";
import { cn } from "@/app/_lib/cn";
import { errorCode, trpc } from "@/app/_lib/trpc";
import { useHotkeys } from "@/app/_lib/use-hotkeys";
import { MeContext } from "@/app/_lib/use-me";
import { Button, type ButtonProps } from "@/app/_ui/button";
import { OVERLAY } from "@/app/_ui/dialog";
import { Logo } from "@/app/_ui/logo";
import { ErrorState } from "@/app/_ui/states";
import { Banners } from "./banners";
import { Palette } from "./palette";
import { Brand, Sidebar } from "./sidebar";
import { useShellCommands } from "./use-shell-commands";

function BarButton({ className, ...props }: ButtonProps): ReactNode {
  return <Button variant="ghost" size="lg" {...props} className={cn("px-2.5", className)} />;
}

function Frame({ children }: { children: ReactNode }): ReactNode {
  const [open, setOpen] = useState<"palette" | "drawer" | null>(null);
  const close = (): void => setOpen(null);
  const search = (): void => setOpen("palette");
  useShellCommands();
  useHotkeys({ "mod+k": open === "palette" ? close : search });
  return (
    <div className="flex h-dvh max-md:flex-col">
      <a href="#content" className="fixed -top-20 left-2 z-50 rounded-md border bg-raised px-3 py-2 focus:top-2">
        Skip to content
      </a>
      <aside className="w-56 shrink-0 max-md:hidden">
        <Sidebar onSearch={search} />
      </aside>
      <div className="flex h-12 shrink-0 items-center border-b px-1.5 md:hidden">
        <BarButton icon={Menu} aria-label="Open menu" onClick={() => setOpen("drawer")} />
        <Brand />
        <BarButton icon={Search} aria-label="Search" onClick={search} className="ml-auto" />
      </div>
      <main
        id="content"
        tabIndex={-1}
        className="flex min-h-0 min-w-0 flex-1 flex-col overflow-hidden bg-surface outline-none md:my-2 md:mr-2 md:rounded-lg md:border md:shadow-xs"
      >
        <Banners />
        {children}
      </main>
      <Dialog.Root open={open === "drawer"} onOpenChange={close}>
        <Dialog.Portal>
          <Dialog.Overlay className={OVERLAY} />
          <Dialog.Content
            aria-describedby={undefined}
            onClick={(event) => (event.target as Element).closest("a") && close()}
            className="fixed inset-y-0 left-0 z-40 w-64 border-r bg-canvas shadow-pop"
          >
            <Dialog.Title className="sr-only">Menu</Dialog.Title>
            <Sidebar onSearch={search} />
          </Dialog.Content>
        </Dialog.Portal>
      </Dialog.Root>
      {open === "palette" && <Palette onClose={close} />}
    </div>
  );
}

/** What surrounds every page that needs a login. */
export function Shell({ children }: { children: ReactNode }): ReactNode {
  const { data: me, error, refetch } = useQuery(trpc.account.me.queryOptions());
  if (me) {
    return (
      <MeContext value={me}>
        <Frame>{children}</Frame>
      </MeContext>
    );
  }
  return (
    <main className="grid h-dvh place-items-center">
      <title>Millwright</title>
      {error && errorCode(error) !== "UNAUTHORIZED" ? (
        <ErrorState error={error} retry={() => refetch()} />
      ) : (
        <div role="status" aria-label="Loading" className="animate-pulse">
          <Logo size={32} />
        </div>
      )}
    </main>
  );
}
