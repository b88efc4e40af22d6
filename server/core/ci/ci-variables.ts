import { toolEnv } from "@/server/core/ecosystems";
import type { Variables } from "@/server/core/ecosystems/ecosystem";
import { findCredentials } from "@/server/core/secrets/credentials";
import { secretNameSchema } from "@/server/core/settings/environment";

const MAX_VARIABLES = 60;
const MAX_LENGTH = 500;
/** They steer the sandbox, the gateway, an installer or a runner's output, or only mean something on the forge. */
const STEERS_TOOLS = [
  /^(CI|TERM|USER|TMPDIR|PWD|DISPLAY|CC|CXX|\w*FLAGS|\w*_OPTS|\w*_ADDOPTS|\w*_OPTIONS|VIRTUAL_ENV|DEBUG|OS|TARGET)$/i,
  /^(MILLWRIGHT|GITHUB|GH|GITEA|GITLAB|CI|RUNNER|ACTIONS|DOCKER|COMPOSE|XDG|SSL|SSH|DYLD|NPM|YARN|PNPM|BUN|COREPACK|NODE|PIP|PIPX|UV|POETRY|PDM|HATCH|CONDA|MAMBA|TOX|NOX|PYTEST|JEST|VITEST|MOCHA|PLAYWRIGHT|CYPRESS|CARGO|NEXTEST|RUST\w*|MAVEN|GRADLE|JAVA|CMAKE|CTEST|TURBO|NX|SONAR)_/i,
  /^(TOXENV|NOXSESSION|RUSTC|PYTHON(?!PATH$|HASHSEED$|UTF8$)\w*|GO(?!EXPERIMENT$)[A-Z0-9]*)$/,
  /PROXY|REGISTRY|MIRROR|INDEX_URL|CERT|CA_BUNDLE|CACHE|COLOU?RS?$|COVER|CODECOV|JUNIT|REPORTER|VERSION$/i,
];
/** Those among them that tests may need, with the values that are safe. */
const ALLOWED: Record<string, RegExp> = {
  NODE_ENV: /^(test|development)$/,
  NODE_OPTIONS: /^(--(experimental-vm-modules|max[-_]old[-_]space[-_]size=\d+|openssl-legacy-provider) *)+$/,
  RUST_MIN_STACK: /^\d+$/,
};

/** Those of a test step's variables that are safe to give every command in the sandbox. */
export function safeVariables(env: Variables): Variables {
  const own = { ...toolEnv("always"), ...toolEnv("installing"), ...toolEnv("offline") };
  const isSafe = ([name, value]: [string, string]): boolean => {
    if (Object.hasOwn(ALLOWED, name)) return ALLOWED[name]?.test(value) ?? false;
    if (!secretNameSchema.safeParse(name).success || name in own || STEERS_TOOLS.some((each) => each.test(name)))
      return false;
    // An expression that is not filled in, or a path on the forge's machine.
    if (value === "" || value.length > MAX_LENGTH || /[$`\n]|^(~|\/(?!tmp\b))/.test(value)) return false;
    const isLocal = /@(localhost|127\.0\.0\.1)\b/.test(value);
    return isLocal || (findCredentials(`${name}=${value}`).length === 0 && !/:\/\/[^/]*@/.test(value));
  };
  return Object.fromEntries(Object.entries(env).filter(isSafe).slice(0, MAX_VARIABLES));
}
