import { readdir, readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { quote } from "@/server/core/text/quote";
import { packageRoot } from "@/server/platform/paths";
import { guestFolder } from "@/workers/sandbox/process/guest-script";
import type { Workspace } from "@/workers/sandbox/workspace/workspace";

const FOLDER = "/tmp/.browser";
const CHROMIUMS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];
const LEAST_NODE = 20;
const WHERE = "on the worker's machine, or in the project's image";

/** The first Node that is new enough: the project's own may be pinned to an older one. */
const FIND_NODE = `
  for node in $(type -aP node) ${FOLDER}/node; do
    [[ $("$node" --version 2>/dev/null) =~ ^v([0-9]+) ]] && ((BASH_REMATCH[1] >= ${LEAST_NODE})) && echo "$node" && break
  done`;

async function firstLine(workspace: Workspace, command: string): Promise<string | undefined> {
  const { output } = await workspace.exec({ command, timeoutMs: 60_000 });
  return /^\/.*/.exec(output)?.[0];
}

/** A sandbox without a Node of its own gets a copy of the worker's, which runs in most images. */
async function findNode(workspace: Workspace): Promise<string | undefined> {
  const own = await firstLine(workspace, FIND_NODE);
  if (own || process.platform !== "linux") return own;
  await workspace.writeFile(`${FOLDER}/node`, await readFile(process.execPath));
  return firstLine(workspace, `chmod +x ${FOLDER}/node; ${FIND_NODE}`);
}

/** Leaves out the folders under `lib`, which hold Playwright's own pages and commands. */
async function copyPlaywright(workspace: Workspace): Promise<void> {
  const root = dirname(createRequire(join(packageRoot(), "package.json")).resolve("playwright-core/package.json"));
  const library = (await readdir(join(root, "lib"))).filter((name) => name.endsWith(".js"));
  for (const path of ["package.json", "browsers.json", "index.js", ...library.map((name) => `lib/${name}`)])
    await workspace.writeFile(`${FOLDER}/playwright-core/${path}`, await readFile(join(root, path)));
}

/** Copies a program that drives Chromium into the sandbox, and gives the command that runs it, or says what is missing. */
export async function installBrowser(
  workspace: Workspace,
  program: "drive-page.cjs" | "open-pages.cjs",
): Promise<{ command: string } | { missing: string }> {
  const chromium = await firstLine(workspace, `type -P ${CHROMIUMS.join(" ")}`);
  if (!chromium) return { missing: `The sandbox has no Chromium. Install it ${WHERE}: apt-get install chromium.` };
  const node = await findNode(workspace);
  if (!node) return { missing: `The browser needs Node.js ${LEAST_NODE} or later. Install it ${WHERE}.` };
  await copyPlaywright(workspace);
  for (const name of ["chromium.cjs", program])
    await workspace.writeFile(`${FOLDER}/${name}`, await readFile(join(guestFolder(), name)));
  return { command: `MILLWRIGHT_CHROMIUM=${quote(chromium)} ${quote(node)} ${FOLDER}/${program}` };
}
