import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { readMigrations } from "@/server/platform/db/migrate";
import { diffSchema } from "./diff-schema";

const { values } = parseArgs({
  options: { check: { type: "boolean" }, reset: { type: "boolean" }, name: { type: "string", default: "change" } },
});

const migrations = values.reset ? [] : readMigrations();
const sql = await diffSchema(migrations);

if (!sql) {
  console.log("The migrations match the schema.");
} else if (values.check) {
  console.error(`The migrations lack this part of the schema. Run \`npm run db:schema -- --name WHAT\`.\n\n${sql}`);
  process.exitCode = 1;
} else {
  const name = `${String(migrations.length + 1).padStart(4, "0")}_${values.reset ? "init" : values.name}`;
  const path = `prisma/migrations/${name}/migration.sql`;
  mkdirSync(`prisma/migrations/${name}`, { recursive: true });
  writeFileSync(`${path}.${process.pid}`, sql);
  renameSync(`${path}.${process.pid}`, path);
  console.log(`Wrote ${path}`);
}
