import {
  CONFLICT,
  type Diagnosis,
  type FailureRules,
  missingDependency,
  missingPackage,
  missingVariable,
  staleLockfile,
  unknownVersion,
  wrongToolchain,
} from "../failure-rules";

/** `address` is that of a package, or of its archive. */
function privatePackage(address: string): Diagnosis {
  const [, url, scope] =
    /^(.*?\/)(?:download\/)?(?:(@[\w.-]+)(?:%2f|\/).*|[^/]+(?:\/-\/.*)?)$/i.exec(
      address.replace(/^(https?:\/\/)[^/]*@/, "$1").replace("//", "\0"),
    ) ?? [];
  return {
    explanation: "The registry gives this package only to someone who has signed in.",
    lack: { kind: "add-registry", registry: "npm", url: url?.replace("\0", "//"), scope },
  };
}

/** Node's releases are asked for by their first number. */
function wrongNode(range: string): Diagnosis {
  const newest = range.split("||").at(-1) as string;
  return wrongToolchain("Node", "nodejs", newest.replace(/(\d+)(\.[\dx*]+)+/, "$1"));
}

export const failures: FailureRules = {
  signs: [
    {
      pattern:
        /\b40[13](?: \w{1,12})? - GET (http\S+)|\bGET (http\S+?):? (?:- |\w{1,12} - )40[13]\b|(?<!\S)(http\S+): Request failed \\?"40[13]/,
      read: privatePackage,
    },
    {
      pattern: /npm (?:error|ERR!) code E(?:401|NEEDAUTH)|YN0041: /,
      read: () => ({
        explanation: "A registry gives its packages only to someone who has signed in.",
        lack: { kind: "add-registry", registry: "npm" },
      }),
    },
    {
      pattern: /\b404 Not Found - GET http\S+\/(@[\w.-]+)%2f|\bGET http\S+\/(@[\w.-]+)%2f\S+ (?:Not Found )?- 404/i,
      read: (scope) => ({
        explanation: `The registry does not have this package. The packages of ${scope} may be private.`,
        lack: { kind: "add-registry", registry: "npm", scope },
      }),
    },
    {
      pattern: /`npm ci`(?: command)? can only install/,
      read: () => staleLockfile("package-lock.json", "npm install"),
    },
    {
      pattern: /ERR_PNPM_(?:OUTDATED_LOCKFILE|NO_LOCKFILE|LOCKFILE_(?:CONFIG_MISMATCH|MISSING_DEPENDENCY))/,
      read: () => staleLockfile("pnpm-lock.yaml", "pnpm install --no-frozen-lockfile"),
    },
    {
      pattern: /Your lockfile needs to be updated|The lockfile would have been (?:modified|created) by this install/,
      read: () => staleLockfile("yarn.lock", "yarn install"),
    },
    { pattern: /lockfile had changes, but lockfile is frozen/, read: () => staleLockfile("bun.lock", "bun install") },
    {
      pattern:
        /notsup Required: \{[^\n]{0,100}?"node":"([^"\n]+)"|The engine "node" is incompatible[^\n]{0,40}Expected version "([^"\n]+)"|Your Node version is incompatible[\s\S]{0,300}?Expected version: (.+)/,
      read: wrongNode,
    },
    { pattern: /\brequires (?:at least )?Node(?:\.js)? (?:version )?((?:>= ?)?v?\d+[\d.]*\d)/i, read: wrongNode },
    {
      pattern: /^.{0,20}node: bad option: \S+|No such built-in module: node:\w+|is not allowed in NODE_OPTIONS/m,
      read: () => ({ explanation: "It uses something that this version of Node lacks. Name a newer one in .nvmrc." }),
    },
    {
      pattern: /gyp ERR! (?:stack Error: )?.{0,40}(?:Could not find any|Can't find) Python/,
      read: () => missingPackage("Python", "python"),
    },
    { pattern: /gyp ERR! stack Error: not found: make/, read: () => missingPackage("make", "make") },
    {
      pattern:
        /Executable doesn't exist at \S+ms-playwright|Could not find (?:Chrome|Chromium)\b|Cypress binary is missing/,
      read: () => ({ explanation: "It needs a browser that set-up did not install. Have `setup` download it." }),
    },
    {
      pattern: /Environment variable not found: (\w+)|Failed to replace env in config: \$\{(\w+)\}/,
      read: missingVariable,
    },
    {
      pattern: /JavaScript heap out of memory/,
      read: () => ({
        explanation: "Node ran out of heap. Raise it with `--max-old-space-size` in NODE_OPTIONS, under `env`.",
      }),
    },
    {
      pattern:
        /No matching version found for (\S+?)\.?(?:\s|$)|Couldn't find any versions for "([^"\n]+)"|404 +'([^'\n]+)' is not in this registry/m,
      read: unknownVersion,
    },
    { pattern: /(?:error|ERR!) ERESOLVE (?:unable to|could not) resolve/, read: () => CONFLICT },
    {
      pattern: /Missing script: "?([\w:.-]+)/,
      read: (name) => ({ explanation: `package.json has no script "${name}".` }),
    },
    { pattern: /Error(?: \[\w+\])?: Cannot find (?:module|package) '([^'\n]+)'/, read: missingDependency },
  ],
  errorLine: /\berror TS\d+:|^(?:npm (?:error|ERR!) )?(?:[A-Z]\w{0,40})?Error(?: \[\w+\])?: |\bERR_PNPM_\w+/,
  filler:
    /^npm (?:error|ERR!)(?:\s*$| (?:code|path|errno|syscall|command|workspace|location|Lifecycle script|A complete log|Log files were)\b)|^npm notice|\bELIFECYCLE\b|^error Command failed|^info Visit https|^Node\.js v\d|gyp (?:info|http)|gyp ERR! (?:not ok|cwd|command|System|node)|^\s+at \S/,
};
