import type { Gate } from "@/server/core/settings/repo-settings";
import { ciCalls, pickFlags } from "../ci-flags";
import type { ProjectFolder, ProposedSetup } from "../ecosystem";

/** These decide what is built, and so which tests there are. */
const BUILD_FLAGS = { switches: /^--all-features$/, withValue: /^(--features|-F|--exclude)$/ };

export function proposeRust({ paths, ciCommands, declaredSetup }: ProjectFolder): ProposedSetup | null {
  if (!paths.includes("Cargo.toml")) return null;
  const isWhole = (args: string[]): boolean =>
    !args.some((arg) => /^(-p|--(package|manifest-path|target))\b/.test(arg));
  const [plain = [], nextest = []] = ["cargo test", "cargo nextest run"].map((start) =>
    ciCalls(ciCommands, start).filter(isWhole),
  );
  const gate = (name: string, command: string, args: string[] = []): Gate => ({
    name,
    run: [command, "--workspace --offline", ...pickFlags(args, BUILD_FLAGS)].join(" "),
  });
  // sqlx checks its queries against a database while it compiles, unless it is told to use the committed answers.
  const hasQueryCache = paths.some((path) => /(^|\/)(\.sqlx\/|sqlx-data\.json$)/.test(path));
  const shared = { setup: "cargo fetch", ...(hasQueryCache && { env: { SQLX_OFFLINE: "true" } }) };
  const usesNextest = nextest.length > 0 || paths.includes(".config/nextest.toml");
  if (!usesNextest || declaredSetup !== undefined)
    return { ...shared, gates: [gate("test", "cargo test", nextest[0] ?? plain[0])] };
  // nextest runs no doc tests.
  const docs = plain.filter((args) => args.includes("--doc")).slice(0, 1);
  return {
    ...shared,
    packages: ["cargo-nextest"],
    gates: [
      gate("test", "cargo nextest run", nextest[0]),
      ...docs.map((args) => gate("doc-tests", "cargo test --doc", args)),
    ],
  };
}
