import { z } from "zod";
import { ROLES } from "@/server/core/team/permissions";

export const emailSchema = z
  .string()
  .trim()
  .toLowerCase()
  .max(254)
  .regex(z.regexes.html5Email, "Enter an e-mail address, such as ada@example.com.");
export const nameSchema = z
  .string()
  .trim()
  .min(1, "Enter a name.")
  .max(100, "Use a name of at most 100 characters.")
  .regex(/^\P{Cc}*$/u, "Keep the name to one line.");
export const passwordSchema = z
  .string()
  .min(10, "Use a password of at least 10 characters.")
  .max(256, "Use a password of at most 256 characters.");
export const idSchema = z.object({ id: z.uuid() });

/** What a person may do, and where. */
export const accessSchema = z.object({
  role: z.enum(ROLES),
  allProjects: z.boolean().default(true),
  projectIds: z.array(z.string().max(100)).max(1_000).default([]),
});
export type Access = z.infer<typeof accessSchema>;

export function accessOf({ role, allProjects, projectIds }: Access): Access {
  return { role, allProjects, projectIds };
}
