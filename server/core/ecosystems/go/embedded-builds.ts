import { posix } from "node:path";
import { quote } from "@/server/core/text/quote";
import type { ProjectFolder } from "../ecosystem";

/** The files in which a program commonly embeds its front end. Reading every Go file would slow each proposal. */
export const EMBEDDING_FILE =
  /(^|\/)(\w*embed\w*|e?fs|assets?|static|public|dist|ui|web\w*|frontend|site|server|main)(?<!_test)\.go$/;
const MAX_PLACEHOLDERS = 20;

/**
 * A package does not compile while it embeds a folder that only a front end's build makes. This gives each such folder
 * an empty page, as the projects' own recipes do for their tests.
 */
export function embedPlaceholders({ paths, read, isTestPath, declaredPrepare }: ProjectFolder): string | undefined {
  // It is likely to put the real build there.
  if (declaredPrepare) return undefined;
  const embedded = paths
    .filter((path) => EMBEDDING_FILE.test(path) && !isTestPath(path))
    .flatMap((path) =>
      [...(read(path) ?? "").matchAll(/^[ \t]*\/\/go:embed (.*)(?=(?:\r?\n.*){1,5}embed\.FS)/gm)]
        .flatMap(([, patterns = ""]) => patterns.trim().split(/\s+/))
        .flatMap((pattern) => /^"?(?:all:)?([\w-]+(?:\/[\w-]+)*)(?:\/(?:\*+|index\.html))?"?$/.exec(pattern)?.[1] ?? [])
        .map((folder) => posix.join(posix.dirname(path), folder)),
    );
  const missing = [...new Set(embedded)]
    .slice(0, MAX_PLACEHOLDERS)
    .filter((folder) => !paths.some((path) => path === folder || path.startsWith(`${folder}/`)));
  const commands = missing.map((folder) => `mkdir -p ${quote(folder)} && touch ${quote(`${folder}/index.html`)}`);
  return commands.join(" && ") || undefined;
}
