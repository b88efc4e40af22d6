import type { Mend } from "@/server/core/check/cause";
import { quote } from "@/server/core/text/quote";

/** The command that does a mend, where one of ours can. Code in a sandbox chose its words, so each is quoted. */
export function mendCommand(mend: Mend, repo: string): string | null {
  const environment = (...words: string[]): string =>
    ["millwright", "environment", ...words, "--repo", repo].map(quote).join(" ");
  if (mend.kind === "allow-host") return environment("host", mend.host);
  if (mend.kind === "set-variable" && !mend.lines) return `printf %s "$VALUE" | ${environment("secret", mend.name)}`;
  if (mend.kind !== "add-registry") return null;
  const { registry, url = "URL", scope } = mend;
  return `printf %s "$TOKEN" | ${environment("registry", registry, url, ...(scope ? ["--scope", scope] : []))}`;
}
