import type { SetupProject } from "./ecosystem";

/** Set-up and gates have no tags, and a build that calls `git describe` fails without one. */
export const PLACEHOLDER_TAG =
  "{ git describe --tags || git -c user.name=none -c user.email=none tag -m none v0.0.0; } >/dev/null 2>&1";

/**
 * `prefetch COMMAND` is for build tools that learn what to download only by building. It runs the command's
 * `prefetch_TOOL` function in a throw-away copy of the checkout, so only the downloads reach the layer. The copy leaves
 * access times alone, so a change to the source alone does not run set-up again.
 */
export const PREFETCH = `
prefetch() (
  set -e -o pipefail
  local tool=\${1##*/} copy folder
  tool=prefetch_\${tool%w}
  declare -F "$tool" >/dev/null || { echo "prefetch works with mvn, gradle and cmake, but not with $1."; exit 2; }
  copy=$(mktemp -d) folder=$(git rev-parse --show-prefix)
  trap "rm -rf $copy" EXIT
  cd "$(git rev-parse --show-toplevel)"
  mkdir "$copy/\${PWD##*/}"
  { git ls-files -coz --exclude-standard; printf '.git\\0'; } |
    tar -c --atime-preserve=system --ignore-failed-read --null -T - | tar -x -C "$copy/\${PWD##*/}"
  cd "$copy/\${PWD##*/}/$folder"
  ${PLACEHOLDER_TAG}
  "$tool" "$@"
)`;

/** Lets the set-up command call `prefetch` with one of these programs. `functions` are the ones that this needs. */
export function providePrefetch({ calls }: SetupProject, programs: string, functions: string): string[] {
  return calls(`prefetch (\\./)?(${programs})`) ? [`export -f has prefetch ${functions}`] : [];
}
