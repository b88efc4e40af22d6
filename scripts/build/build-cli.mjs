import { mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const ENTRY = "millwright.js";
/** How long a replaced chunk stays, for a process of the earlier build that has yet to import it. */
const KEEP_MS = 6 * 60 * 60 * 1000;

/** Bundles the command into dist/. Chunks are named by content and the entry comes last, so a build is never half there. */
export async function buildCli() {
  const { build } = await import("esbuild");
  const { outputFiles } = await build({
    entryPoints: { millwright: "cli/main.ts" },
    outdir: "dist",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20.19",
    packages: "external",
    alias: { "@": "." },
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
