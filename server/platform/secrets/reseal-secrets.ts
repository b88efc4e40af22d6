import { prisma } from "../db/prisma";
import { seal, tryUnseal } from "./seal";

/** Seals every stored secret anew with the key in use. Returns the names of those that no key here opens. */
export async function resealSecrets(): Promise<string[]> {
  const unreadable: string[] = [];
  for (const { name, sealed } of await prisma().secret.findMany({ orderBy: { name: "asc" } })) {
    const value = tryUnseal(sealed);
    if (value === null) unreadable.push(name);
    // Only if unchanged, so that a value saved meanwhile is not put back to the old one.
    else await prisma().secret.updateMany({ where: { name, sealed }, data: { sealed: seal(value) } });
  }
  return unreadable;
}
