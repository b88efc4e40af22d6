import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "@/server/platform/paths";

export function templatePath(...path: string[]): string {
  return join(packageRoot(), "templates", ...path);
}

export function readTemplate(...path: string[]): string {
  return readFileSync(templatePath(...path), "utf8");
}
