import { ownerSetupPath } from "@/server/team/access-links";

/** Run by the launcher as a process that ends, since Prisma would otherwise hold its memory for good. */
export async function setupPath(): Promise<void> {
  console.log((await ownerSetupPath()) ?? "");
}
