import { existsSync, readFileSync } from "node:fs";
import { run } from "./steps.mjs";

function packagesOf(lockfile) {
  return existsSync(lockfile) ? JSON.parse(readFileSync(lockfile, "utf8")).packages : {};
}

/** Installs the dependencies, unless npm's record of node_modules already matches the lockfile. */
export function install() {
  const present = packagesOf("node_modules/.package-lock.json");
  const complete = Object.entries(packagesOf("package-lock.json")).every(
    ([path, { version, optional, devOptional }]) =>
      path === "" || (present[path] ? present[path].version === version : optional || devOptional),
  );
  if (complete) return;
  console.error("Installing dependencies...");
  run("npm", [
    "install",
    "--no-save",
    "--include=dev",
    "--ignore-scripts",
    "--no-audit",
    "--no-fund",
    "--loglevel=error",
  ]);
}
