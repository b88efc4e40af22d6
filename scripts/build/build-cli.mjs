import { mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";

const ENTRY = "millwright.js";
/** How long a replaced chunk stays, for a process of the earlier build that has yet to import it. */
const KEEP_MS = 6 * 60 * 60 * 1000;

/** Packages of many small files, which load several times faster as one, and read nothing from their own folder. */
const BUNDLED =
  /^(@(ai-sdk|openrouter)\/[^/]+|@trpc\/server|@prisma\/adapter-pg|ai|ajv|bullmq|commander|execa|pg|yaml|zod)(\/|$)/;

const leaveOtherPackagesOut = {
  name: "leave-other-packages-out",
  setup(build) {
    build.onResolve({ filter: /^(\w|@\w)/ }, ({ path, importer }) => {
      const optional = /^(ioredis|pg-native|@valkey|msgpackr-extract)/.test(path);
      const bundled = BUNDLED.test(path) || (relative(".", importer).includes("node_modules") && !optional);
      return bundled ? undefined : { external: true };
    });
  },
};

/** Bundles the command into dist/. Chunks are named by content and the entry comes last, so a build is never half there. */
export async function buildCli() {
  const { build } = await import("esbuild");
  const { outputFiles } = await build({
    entryPoints: { millwright: "./cli/main.ts" },
    outdir: "dist",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20.19",
    mainFields: ["module", "main"],
    plugins: [leaveOtherPackagesOut],
    // Bundled CommonJS still calls `require`, for Node's own modules and for optional ones.
    banner: {
      js: 'import { createRequire as __require0 } from "node:module"; const require = __require0(import.meta.url);',
    },
    minifyWhitespace: true,
    lineLimit: 200,
    write: false,
  });
  mkdirSync("dist", { recursive: true });
  for (const { path, contents } of outputFiles.sort((a, b) => a.path.endsWith(ENTRY) - b.path.endsWith(ENTRY))) {
    const draft = `${path}.${process.pid}`;
    writeFileSync(draft, contents, { mode: path.endsWith(ENTRY) ? 0o755 : 0o644 });
    renameSync(draft, path);
  }
  for (const path of readdirSync("dist").map((name) => join("dist", name))) {
    if (statSync(path, { throwIfNoEntry: false })?.mtimeMs < Date.now() - KEEP_MS) rmSync(path, { force: true });
  }
}
