import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "./paths";

/** A file that ships in `agents/`. */
export function readAgentData(...path: string[]): string {
  return readFileSync(join(packageRoot(), "agents", ...path), "utf8");
}
