import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll } from "vitest";
import { closeDatabase } from "@/server/platform/db/close-database";
import { createTestDatabase } from "./test-database";

/** Gives the test file a migrated database and a home of its own, through DATABASE_URL and MILLWRIGHT_HOME. */
export function useDatabase(): void {
  beforeAll(async () => {
    const database = await createTestDatabase();
    const home = await mkdtemp(join(tmpdir(), "millwright-home-"));
    Object.assign(process.env, { DATABASE_URL: database.url, MILLWRIGHT_HOME: home });
    // Returned from beforeAll, this runs after the file's own afterAll hooks.
    return async () => {
      await closeDatabase().finally(database.drop);
      await rm(home, { recursive: true, force: true });
    };
  });
}
