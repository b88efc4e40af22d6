import {
  Activity,
  Bot,
  CalendarClock,
  ChartColumn,
  CircleDot,
  FileText,
  FolderGit2,
  GraduationCap,
  Hand,
  Inbox,
  type LucideIcon,
  MessagesSquare,
  ScrollText,
  Settings,
  Workflow,
} from "lucide-react";
import { useMe } from "@/app/_lib/use-me";
import { can, type Permission } from "@/server/core/team/permissions";

export interface Destination {
  href: string;
  label: string;
  permission?: Permission;
}

export interface SidebarLink extends Destination {
  icon: LucideIcon;
  keys: string;
}

export const WORK: SidebarLink[] = [
  { href: "/", label: "Inbox", icon: Inbox, keys: "g i" },
  { href: "/runs", label: "Runs", icon: Workflow, keys: "g r" },
  { href: "/issues", label: "Issues", icon: CircleDot, keys: "g u" },
  { href: "/attended", label: "Attended", icon: Hand, keys: "g w" },
  { href: "/recurring", label: "Recurring", icon: CalendarClock, keys: "g d" },
  { href: "/projects", label: "Projects", icon: FolderGit2, keys: "g p" },
  { href: "/agents", label: "Agents", icon: Bot, keys: "g e" },
  { href: "/builder", label: "Builder", icon: MessagesSquare, keys: "g b", permission: "manage-agents" },
  { href: "/lessons", label: "Lessons", icon: GraduationCap, keys: "g l" },
];

export const INSTANCE: SidebarLink[] = [
  { href: "/analytics", label: "Analytics", icon: ChartColumn, keys: "g a" },
  { href: "/reports", label: "Reports", icon: FileText, keys: "g o" },
  { href: "/health", label: "Health", icon: Activity, keys: "g h" },
  { href: "/audit", label: "Audit", icon: ScrollText, keys: "g t", permission: "view-audit" },
  { href: "/settings", label: "Settings", icon: Settings, keys: "g s" },
];

export const SETTINGS: Destination[] = [
  { href: "/settings", label: "Account" },
  { href: "/settings/models", label: "Models", permission: "manage-models" },
  { href: "/settings/harnesses", label: "Harnesses", permission: "manage-models" },
  { href: "/settings/team", label: "Team", permission: "manage-team" },
  { href: "/settings/sign-in", label: "Sign-in", permission: "manage-owners" },
  { href: "/settings/notifications", label: "Notifications", permission: "manage-instance" },
  { href: "/settings/storage", label: "Storage", permission: "manage-instance" },
];

export function useAllowed<Item extends Destination>(destinations: Item[]): Item[] {
  const { role } = useMe();
  return destinations.filter(({ permission = "view" }) => can(role, permission));
}
