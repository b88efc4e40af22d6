import { createContext, use } from "react";
import { can, type Permission } from "@/server/core/team/permissions";
import type { Outputs } from "./trpc";

type Me = Outputs["account"]["me"];

export const MeContext = createContext<Me | null>(null);

/** The person who is signed in. For pages inside the shell, which renders none until it knows. */
export function useMe(): Me {
  return use(MeContext) as Me;
}

export function useCan(permission: Permission): boolean {
  return can(useMe().role, permission);
}
