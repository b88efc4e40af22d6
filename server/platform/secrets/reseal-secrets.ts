import { prisma } from "../db/prisma";
import { seal, tryUnseal } from "./seal";

const PAGE = 1000;

async function resealRedactions(): Promise<void> {
  for (let skip = 0; ; skip += PAGE) {
    const rows = await prisma().redaction.findMany({ orderBy: [{ stream: "asc" }, { id: "asc" }], skip, take: PAGE });
    for (const row of rows) {
      const value = tryUnseal(row.sealed);
      if (value !== null) await prisma().redaction.updateMany({ where: row, data: { sealed: seal(value) } });
    }
    if (rows.length < PAGE) return;
  }
}

/** Seals every stored secret anew with the key in use. Returns the names of those that no key here opens. */
export async function resealSecrets(): Promise<string[]> {
  const unreadable: string[] = [];
  for (const { name, sealed } of await prisma().secret.findMany({ orderBy: { name: "asc" } })) {
    const value = tryUnseal(sealed);
    if (value === null) unreadable.push(name);
    // Only if unchanged, so that a value saved meanwhile is not put back to the old one.
    else await prisma().secret.updateMany({ where: { name, sealed }, data: { sealed: seal(value) } });
  }
  await resealRedactions();
  const fleet = await prisma().fleet.findFirst();
  const check = fleet && tryUnseal(fleet.sealed);
  if (check) await prisma().fleet.updateMany({ data: { sealed: seal(check) } });
  return unreadable;
}
