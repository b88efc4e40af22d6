import type { ReactNode } from "react";
import { Shell } from "@/app/_shell/shell";

export default function DashboardLayout({ children }: { children: ReactNode }): ReactNode {
  return <Shell>{children}</Shell>;
}
