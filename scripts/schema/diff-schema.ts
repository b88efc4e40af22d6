import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { PrismaPg } from "@prisma/adapter-pg";
import { bindMigrationAwareSqlAdapterFactory } from "@prisma/driver-adapter-utils";
import * as bindings from "@prisma/schema-engine-wasm/schema_engine_bg";
import pg from "pg";
import { createTestDatabase } from "@/e2e/support/test-database";
import { type Migration, migrate } from "@/server/platform/db/migrate";

const SCHEMA = "prisma/schema";
const [CHAR, TEXT] = [18, 25];

/** Prisma's native engine is a separate download; this build of it comes from npm. */
async function loadEngine(): Promise<void> {
  const folder = dirname(createRequire(import.meta.url).resolve("@prisma/schema-engine-wasm"));
  const { instance } = await WebAssembly.instantiate(readFileSync(join(folder, "schema_engine_bg.wasm")), {
    "./schema_engine_bg.js": bindings as unknown as WebAssembly.ModuleImports,
  });
  (bindings as unknown as { __wbg_set_wasm(exports: unknown): void }).__wbg_set_wasm(instance.exports);
  (instance.exports.__wbindgen_start as () => void)();
}

/** The adapter refuses the catalogue's "char" columns, which are text for the engine's purposes. */
function cataloguePool(url: string): pg.Pool {
  const pool = new pg.Pool({ connectionString: url });
  const query = pool.query.bind(pool);
  return Object.assign(pool, {
    async query(config: pg.QueryConfig): Promise<pg.QueryResult> {
      const result = await query(config);
      for (const field of result.fields ?? []) if (field.dataTypeID === CHAR) field.dataTypeID = TEXT;
      return result;
    },
  });
}

/** The SQL that takes a real database with these migrations to the Prisma schema; null if it is already there. */
export async function diffSchema(migrations: Migration[]): Promise<string | null> {
  const files = readdirSync(SCHEMA)
    .filter((name) => name.endsWith(".prisma"))
    .map((name) => ({ path: join(SCHEMA, name), content: readFileSync(join(SCHEMA, name), "utf8") }));
  const [database] = await Promise.all([createTestDatabase({ migrated: false }), loadEngine()]);
  const pool = cataloguePool(database.url).on("error", () => undefined);
  try {
    await migrate(database.url, migrations);
    const engine = await bindings.SchemaEngine.new(
      { datamodels: files.map(({ path, content }) => [path, content]) },
      () => undefined,
      bindMigrationAwareSqlAdapterFactory(new PrismaPg(pool, { schema: "public" })),
    );
    const { exitCode, stdout } = await engine.diff({
      from: { tag: "schemaDatasource", files, configDir: SCHEMA },
      to: { tag: "schemaDatamodel", files },
      script: true,
      exitCode: true,
      filters: { externalTables: [], externalEnums: [] },
    });
    return exitCode === 0 ? null : stdout;
  } finally {
    await pool.end();
    await database.drop();
  }
}
