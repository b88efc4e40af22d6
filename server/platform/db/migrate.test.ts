import { expect, onTestFinished, test } from "vitest";
import { createTestDatabase } from "@/e2e/support/test-database";
import { migrate } from "./migrate";

const migration = (name, sql) => ({ name, sql, checksum: `${name}:${sql.length}` });
const first = migration("0001", "CREATE TABLE a (text text DEFAULT 'x;y')");
const second = migration("0002", "CREATE TABLE b ()");

test("migrations apply once among several starters, all or none, and never under an earlier version", async () => {
  const { url, drop } = await createTestDatabase({ migrated: false });
  onTestFinished(drop);
  await Promise.all([1, 2, 3].map(() => migrate(url, [first])));

  await expect(migrate(url, [first, second, migration("0003", "NONSENSE")])).rejects.toThrow(/syntax/);
  await migrate(url, [first]);
  await migrate(url, [first, second]);

  await expect(migrate(url, [first])).rejects.toThrow(/migration 0002, which this version/);
  await expect(migrate(url, [migration("0001", "SELECT"), second])).rejects.toThrow(/migration 0001/);
});
