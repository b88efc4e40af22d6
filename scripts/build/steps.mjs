import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildCli } from "./build-cli.mjs";

const STAMPS = "node_modules/.cache/millwright-build";
const QUIET = { NEXT_TELEMETRY_DISABLED: "1", CHECKPOINT_DISABLE: "1" };

/** Output goes to standard error, as `npm pack` and `npm start` have their own use for standard output. */
export function run(command, args, env) {
  const { status } = spawnSync(command, args, { stdio: ["ignore", 2, 2], env: { ...process.env, ...QUIET, ...env } });
  if (status !== 0) throw new Error(`\`${[command, ...args].join(" ")}\` failed, as said above.`);
}

export const STEPS = {
  client: {
    label: "the database client",
    inputs: ["package-lock.json", "prisma/schema"],
    output: "server/platform/db/generated/client.ts",
    // Generating needs no native engine; naming one keeps Prisma from downloading it.
    build: () =>
      run("node_modules/.bin/prisma", ["generate", "--no-hints", "--schema", "prisma/schema"], {
        PRISMA_SCHEMA_ENGINE_BINARY: process.execPath,
      }),
  },
  cli: {
    label: "the command",
    inputs: ["package.json", "package-lock.json", "scripts/build", "cli", "server", "workers"],
    output: "dist/millwright.js",
    build: buildCli,
  },
  web: {
    label: "the web app",
    inputs: ["package-lock.json", "next.config.mjs", "postcss.config.mjs", "proxy.ts", "app", "server"],
    output: join(process.env.MILLWRIGHT_DIST_DIR || ".next", "BUILD_ID"),
    build: () => run("node_modules/.bin/next", ["build", "--webpack"], { NODE_ENV: "production" }),
  },
};

function filesOf(path) {
  const entry = statSync(path, { throwIfNoEntry: false });
  if (entry?.isDirectory())
    return readdirSync(path)
      .sort()
      .flatMap((name) => filesOf(join(path, name)));
  return entry && !/\.(test|spec)\.tsx?$/.test(path) ? [path] : [];
}

/** Builds, unless the output is there and was made from these very inputs. */
export async function bringUpToDate({ label, inputs, output, build }) {
  const hash = createHash("sha256");
  for (const path of inputs.flatMap(filesOf)) hash.update(`${path}\0`).update(readFileSync(path));
  const digest = hash.digest("hex");
  const stamp = join(STAMPS, encodeURIComponent(output));
  if (existsSync(output) && existsSync(stamp) && readFileSync(stamp, "utf8") === digest) return;
  console.error(`Building ${label}...`);
  rmSync(stamp, { force: true });
  await build();
  mkdirSync(STAMPS, { recursive: true });
  writeFileSync(stamp, digest);
}
