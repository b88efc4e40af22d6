import {
  CONFLICT,
  type FailureRules,
  missingDependency,
  missingPackage,
  missingVariable,
  OUT_OF_MEMORY,
  staleLockfile,
  unknownVersion,
  wrongToolchain,
} from "../failure-rules";

/** The tools write a range's bounds in any order. */
function lowerBoundFirst(range: string): string {
  const bounds = range.split(/, ?/);
  return [...bounds.filter((each) => !/^[<!]/.test(each)), ...bounds.filter((each) => /^[<!]/.test(each))].join(",");
}

export const failures: FailureRules = {
  signs: [
    {
      pattern:
        /An index URL \((http[^)\s]+)\) could not be queried|\b40[13] Client Error: \w+ for url: (http\S+?\/simple\/)|^User for \S+: /m,
      read: (url) => ({
        explanation: "The index gives its packages only to someone who has signed in.",
        lack: { kind: "add-registry", registry: "pypi", url },
      }),
    },
    {
      pattern: /The lockfile at `uv\.lock` needs to be updated|Unable to find lockfile at `uv\.lock`/,
      read: () => staleLockfile("uv.lock", "uv lock"),
    },
    {
      pattern: /pyproject\.toml changed significantly since poetry\.lock|poetry\.lock is not (?:consistent|up to date)/,
      read: () => staleLockfile("poetry.lock", "poetry lock"),
    },
    {
      pattern: /Lockfile (?:hash doesn't match|is not compatible with) .{0,20}pyproject\.toml/,
      read: () => staleLockfile("pdm.lock", "pdm lock"),
    },
    { pattern: /Your Pipfile\.lock .{0,80}is out of date/, read: () => staleLockfile("Pipfile.lock", "pipenv lock") },
    {
      pattern:
        /requires a different Python: \S+ not in '([^'\n]+)'|incompatible with the project's Python requirement: `([^`\n]+)`|is not supported by the project \(([^)\n]+)\)|does not satisfy\s+Python([<>=][\d.,<>=]*\d)|No interpreter found for Python ([<>=]*\d[\d.]*)/,
      read: (range) => wrongToolchain("Python", "python", lowerBoundFirst(range)),
    },
    {
      pattern: /pg_config executable not found|libpq library not found/,
      read: () => missingPackage("PostgreSQL's client library", "libpq"),
    },
    {
      pattern: /can't find Rust compiler|Cargo, the Rust package manager, is not installed/,
      read: () => missingPackage("a Rust compiler", "rust"),
    },
    {
      pattern: /make sure the libxml2 and libxslt development packages/,
      read: () => missingPackage("libxslt", "libxslt"),
    },
    { pattern: /failed to find libmagic/, read: () => missingPackage("libmagic", "libmagic") },
    {
      pattern:
        /os\.environ\[[^\n]{1,200}\n(?:.*\n){0,12}?(?:E +)?KeyError: '([A-Z]\w+)'|raise KeyError\(key\) from None\n(?:E +)?KeyError: '([A-Z]\w+)'|ImproperlyConfigured: Set the (\w+) environment variable|UndefinedValueError: (\w+) not found|You must either define the environment variable (\w+)/,
      read: missingVariable,
    },
    { pattern: /^(?:E +)?MemoryError\b/m, read: () => OUT_OF_MEMORY },
    {
      pattern: /unable to detect version for /,
      read: () => ({
        explanation:
          "The build takes its version from git's tags, and found none. Set SETUPTOOLS_SCM_PRETEND_VERSION under `env`.",
      }),
    },
    {
      pattern:
        /No matching distribution found for (\S+)|Because (\S+) was not found in the package registry|Because there is no version of (\S+)/,
      read: unknownVersion,
    },
    {
      pattern:
        /these package versions have conflicting dependencies|No solution found when resolving|version solving failed/,
      read: () => CONFLICT,
    },
    {
      pattern:
        /pytest: error: unrecognized arguments: (--[\w-]+)|__main__\.py: error: unrecognized arguments: (--[\w-]+)/,
      read: (flag) => missingDependency(`the pytest plugin that adds ${flag}`),
    },
    {
      pattern: /(?:ModuleNotFoundError|python[\d.]*): No module named '?([\w.]+)/,
      read: (name) => missingDependency(`the module ${name}`),
    },
  ],
  errorLine: /^\s*(?:E +)?(?:\w{1,40}\.){0,6}[A-Z]\w{0,60}(?:Error|Exception|Configured): \S/,
  filler:
    /subprocess-exited-with-error|metadata-generation-failed|did not run successfully|This error originates from a subprocess|This is an issue with the package mentioned|Encountered error while generating|^\s*hint: |^\[notice\]|The build backend returned an error|^Traceback \(most|^\s+File ".*", line \d|During handling of the above|CalledProcessError: /,
};
