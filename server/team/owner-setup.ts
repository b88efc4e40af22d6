import { prisma } from "@/server/platform/db/prisma";
import { issueLink } from "./issue-link";

export async function hasOwner(): Promise<boolean> {
  return (await prisma().user.count({ where: { role: "owner" } })) > 0;
}

/** The path of a one-time link that makes the owner's account; null once there is an owner. */
export async function ownerSetupPath(): Promise<string | null> {
  return (await hasOwner()) ? null : issueLink({ purpose: "owner", role: "owner" });
}
