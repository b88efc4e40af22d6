import type { Patterns } from "../patterns";

export const patterns = {
  testFile: /(^|\/)(tests?_[^/]*|tests|[^/]*_test)\.py$/,
  testHelper: /(^|\/)conftest\.py$/,
  loadedUnasked: /(^|\/)(conftest|__init__)\.py$/,
  program: /(^|\/)(setup|__main__)\.py$/,
  thirdParty: /(^|\/)site-packages\//,
  toolOutput: /(^|\/)htmlcov\//,
  reachesOtherTests: /\bsetattr\(|pytest_plugins/,
  startsPrograms: /\b(subprocess|os\.system)\b/,
  usesTestLibrary: /\bimport (unittest|pytest)\b/,
  wrapsRunner: /^(python[\d.]*|uv|poetry|pdm|pipenv|coverage)$/,
  launcher: /^(uvx?|poetry|pdm|pipenv|python[\d.]*)$/,
  interpreter: /^python[\d.]*$/,
  wellKnown: /^(python[\d.]*|pytest|ruff|mypy)$/,
  taskRunner: /^(tox|nox|poe|invoke|hatch)$/,
  testGate: /\b(tox|nox|unittest|run_?tests\.py)(\s|:|$)/,
  missingScript: /: No module named \w+$/m,
  noTests: /collected 0 items|\bRan 0 tests\b/i,
  failedAssertion: /AssertionError/,
  missingName:
    /(?:has no attribute|NameError: name|import name|keyword argument|No module named) \\?'(?:[\w.]+\.)?(\w+)|AttributeError(?:: |\(')(\w+)(?:$|'\))/gm,
  sourcePath: /^(\/.*|[^\s:]+)\.py$/,
  withParameter: /((?:^|[>›] |::)test\w*)\[.*\]$/s,
} satisfies Patterns;
