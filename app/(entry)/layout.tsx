import type { ReactNode } from "react";
import { Logo } from "@/app/_ui/logo";

export default function EntryLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <main className="mx-auto flex min-h-dvh w-full max-w-100 flex-col items-center justify-center gap-5 px-4 pt-8 pb-[12dvh]">
      <Logo size={40} />
      {children}
    </main>
  );
}
