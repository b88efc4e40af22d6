const INSTALL = new RegExp(
  `^(${[
    "(cd|corepack|echo|exit|export|mkdir|set|trap|true|\\[)( .*)?",
    "sed .* package\\.json",
    "(npm|pnpm) (ci|install|i|pkg|config)( .*)?",
    "yarn( install)?( -.*)?",
    "((python[\\d.]* -m|uv) )?pip3? install .*",
    "uv (sync|venv)( .*)?",
    "poetry install( .*)?",
    "go (-C \\S+ )?mod download( .*)?",
    "go (test -run NONE|vet) container/ring",
    "cargo fetch( .*)?",
  ].join("|")})$`,
);

/** Whether the command does nothing but call package managers, whose ways with a project's files are known. */
export function onlyInstalls(command: string): boolean {
  const steps = command
    .replace(/'[^']*'|"[^"]*"/g, "word")
    .split(/&&|\|\||[;|\n]/)
    .map((step) => step.replace(/^[\s(]+|[\s)]+$/g, ""));
  return !/\$\(|`/.test(command) && steps.every((step) => step === "" || INSTALL.test(step));
}

/** The same command, but free to bring lockfiles up to date with the manifests. */
export function unfrozen(command: string): string {
  return command
    .replace(/\bnpm (ci|clean-install)\b/g, "npm install")
    .replace(/ --(frozen-lockfile|pure-lockfile|immutable|locked|frozen)(?![\w=-])/g, "")
    .replace(/\bpnpm (install|i)\b/g, "pnpm install --no-frozen-lockfile")
    .replace(/\bpoetry install\b/g, "poetry lock && poetry install")
    .replace(/\b(go (?:-C \S+ )?)mod download\b/g, "$1list -mod=mod -e -deps -test ./... >/dev/null && $1mod download");
}

/** A `prepare` script that only installs git hooks, which have no place in a sandbox. */
export function onlyInstallsHooks(script: string): boolean {
  return /husky|lefthook|simple-git-hooks|core\.hooksPath/.test(script) && !/&&|;/.test(script);
}
