// Writes the TypeScript scaffolds' lockfiles afresh. Run it after changing a version in their package.json.
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { STACK_NAMES, STACKS } from "@/server/core/scaffold/answers";
import { packageRoot } from "@/server/platform/paths";
import { lockfileOf, renderScaffold } from "@/server/scaffolds/render-scaffold";

const STAND_IN = "scaffold-stand-in";
/** Without addresses, a lockfile works with whichever registry its user has. */
const INSTALL = ["install", "--package-lock-only", "--ignore-scripts", "--omit-lockfile-registry-resolved"];

for (const stack of STACK_NAMES.filter((each) => STACKS[each].language === "typescript")) {
  for (const mcp of [false, true]) {
    const cwd = await mkdtemp(join(tmpdir(), "millwright-lock-"));
    const files = renderScaffold({ stack, mcp, name: STAND_IN, description: "" });
    await writeFile(join(cwd, "package.json"), files.get("package.json") ?? "");
    await execa("npm", INSTALL, { cwd, stdio: "inherit" });
    const locked = await readFile(join(cwd, "package-lock.json"), "utf8");
    const template = locked.replaceAll(`${STAND_IN}-mcp`, "{{folder}}-mcp").replaceAll(STAND_IN, "{{name}}");
    await writeFile(join(packageRoot(), lockfileOf({ stack, mcp })), template);
    await rm(cwd, { recursive: true });
  }
}
