const TEST_FOLDER = /(^|\/)(tests?|__tests__|__mocks__|__snapshots__|__fixtures__|specs?|e2e|testdata)\//i;
const TEST_NAME =
  /(^|\/)([^/]*[._-](test|spec)\.[cm]?[jt]sx?|test(-[^/]+)?\.[cm]?[jt]s|test_[^/]*\.py|tests\.py|[^/]*_test\.(py|go))$/;
const TEST_HELPER = /(^|\/)(conftest\.py|[^/]*\.snap)$/;

export const JS_FILE = /\.[cm]?[jt]sx?$/;
const CODE_FILE =
  /\.([cm]?[jt]sx?|py|go|rs|java|kt|rb|php|cs|c|cc|cpp|h|swift|sh|vue|svelte|ex|scala|dart|lua|pl|html)$/;

/** Tests, and the helpers, fixtures and snapshots that only they use. */
export function isTestPath(path: string): boolean {
  return TEST_FOLDER.test(path) || TEST_NAME.test(path) || TEST_HELPER.test(path);
}

export function isNamedAsTest(path: string): boolean {
  return TEST_NAME.test(path);
}

export function isCodePath(path: string): boolean {
  return CODE_FILE.test(path);
}

/** Whether a runner can be pointed at this file, as against a helper or a fixture. */
export function holdsTests(path: string, text: string): boolean {
  if (isNamedAsTest(path)) return true;
  if (!isTestPath(path) || /(^|\/)(_*fixtures?_*|testdata)\//.test(path)) return false;
  if (path.endsWith(".rs")) return /(^|\/)tests\/([^/]+|[^/]+\/main)\.rs$/.test(path) && !/(^|\/)src\//.test(path);
  if (!JS_FILE.test(path)) return false;
  return /\b(test|tape|it|describe|suite)(\.\w+)*\s*\(/.test(text) || (/\bassert\b/.test(text) && !exportsCode(text));
}

/** Whether tests in other files may lean on this one. */
export function supportsTests(path: string, text: string): boolean {
  return !holdsTests(path, text) || (JS_FILE.test(path) && exportsCode(text));
}

function exportsCode(text: string): boolean {
  return /^(export\s|(module\.)?exports\b)/m.test(text);
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** `path` as seen from `folder`, or null if it lies outside. */
export function within(folder: string, path: string): string | null {
  if (folder === "") return path;
  return path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : null;
}

export function inFolder(folder: string, path: string): string {
  return folder === "" ? path : `${folder}/${path}`;
}
