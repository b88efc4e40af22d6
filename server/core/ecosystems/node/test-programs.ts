import { parseShell } from "@/server/core/shell/parse-shell";
import type { ProjectFolder } from "../ecosystem";
import { SANDBOX_HOME } from "../paths";
import type { NodePackage } from "./node-package";
import { leavesOf, programLine } from "./script-steps";

export const PLAYWRIGHT_CONFIG = /(^|\/)playwright\.config\.[cm]?[jt]s$/;
/** Starts the machine's Chromium. The sandbox is the boundary, and Chromium's own cannot be nested in it. */
export const CHROMIUM = `${SANDBOX_HOME}/.local/bin/machine-chromium`;

export const MONGOD = `${SANDBOX_HOME}/.local/bin/installed-mongod`;

/** Bash functions for set-up, which provide the programs that tests start. */
export const PROGRAM_FUNCTIONS = `
provide_mongod() { ln -sf "$(command -v mongod)" ${MONGOD}; }

provide_chromium() {
  printf '%s\\n' '#!/bin/bash' \\
    'chromium=$(type -P chromium chromium-browser google-chrome chromium-headless-shell | head -n 1)' \\
    '[ -n "$chromium" ] || { echo "The sandbox has no Chromium. Install it on the machine: apt-get install chromium." >&2; exit 127; }' \\
    'exec "$chromium" --no-sandbox --no-zygote --disable-gpu "$@"' >${CHROMIUM}
  chmod +x ${CHROMIUM}
}

# provide_playwright_browser COMMAND...: where Playwright cannot fetch its Chromium, the machine's is put in its place.
provide_playwright_browser() {
  "$@" install chromium && return
  provide_chromium
  "$@" install --dry-run chromium | sed -n 's/^ *Install location: *\\(.*chromium.*\\)/\\1/p' | while read -r place; do
    for program in chrome-linux{,64,-arm64}/{chrome,headless_shell} chrome-headless-shell-linux{64,-arm64}/chrome-headless-shell; do
      mkdir -p "$place/\${program%/*}" && ln -sf ${CHROMIUM} "$place/$program"
    done
    touch "$place/INSTALLATION_COMPLETE" "$place/DEPENDENCIES_VALIDATED"
  done
  echo "Playwright could not fetch its browser, so tests use the machine's Chromium."
}
export -f provide_mongod provide_chromium provide_playwright_browser`;

/** Signs that the tests log in to a back end, or visit a site, that the config does not start. */
const NEEDS_MORE = /storageState|globalSetup|dotenv|docker|baseURL.{0,80}https:\/\//;
const DATABASE_CLIENT = /^(@prisma\/client|drizzle-orm|pg|postgres|mysql2?|mongoose|mongodb|@supabase\/.*|firebase)$/;

const SERVES_BUILD = /^(\S+ preview|next start|(serve|http-server|sirv|node) .*\b(dist|build|out|output)\b)/;

/** Without its comments, since the template that most projects start from has every choice in one. */
function playwrightConfig({ paths, read }: ProjectFolder): string | undefined {
  const path = paths.find((each) => each.startsWith("playwright.") && PLAYWRIGHT_CONFIG.test(each));
  return (path && read(path))?.replace(/^\s*(\/\/|\/?\*).*/gm, "");
}

/** Whether the server that Playwright starts shows built files which its command does not build. */
export function playwrightServesBuild(files: ProjectFolder, { scripts }: NodePackage): boolean {
  // A config often picks one of two commands, by whether it runs in CI.
  const choices = playwrightConfig(files)?.match(/\bcommand:.*(\n\s*[?:].*)*/g) ?? [];
  return [...choices.join("\n").matchAll(/(["'`])(.+?)\1/g)].some(([, , command = ""]) => {
    const lines = leavesOf(parseShell(command).commands, scripts).map(programLine);
    return lines.some((line) => SERVES_BUILD.test(line)) && !/\b(run|pnpm|yarn|vite|next) build\b/.test(command);
  });
}

/** The arguments with which a package's Playwright tests can run in a sandbox, which has only Chromium. Null if they cannot. */
export function playwrightArguments(files: ProjectFolder, { uses }: NodePackage): string | null {
  if (files.declaredSetup?.includes("playwright") === false) return null;
  const config = playwrightConfig(files);
  if (config === undefined || NEEDS_MORE.test(config) || uses.some((name) => DATABASE_CLIENT.test(name))) return null;
  if (config.includes("baseURL") && !config.includes("webServer")) return null;
  if (!/firefox|webkit|safari|iphone|ipad|channel:/i.test(config)) return "";
  const project = /name: *["'](chromium)["']/i.exec(config)?.[1];
  return project ? `--project=${project}` : null;
}

/** The arguments that keep vitest's browser mode to Chromium, where its config names other browsers beside it. */
export function vitestBrowserArguments({ paths, read }: ProjectFolder): string {
  const configs = paths.filter((path) => /^vite(st)?\.config\.\w+$/.test(path)).map(read);
  const names = (browser: string): boolean => new RegExp(`browser: *["'](${browser})["']`).test(configs.join("\n"));
  return names("chromium") && names("firefox|webkit") ? "--browser.name=chromium" : "";
}
