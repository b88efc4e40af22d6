import { ECOSYSTEMS, looksLike } from ".";
import type { SourceRules } from "./source-rules";

const TEST_FOLDER = /(^|\/)(tests?|__tests__|__mocks__|__snapshots__|__fixtures__|specs?|e2e|testdata)\//i;
/** Code in languages that have no rules for their source. */
const OTHER_CODE = /\.(kt|groovy|rb|php|cs|c|cc|cpp|cxx|h|hpp|swift|sh|vue|svelte|ex|scala|dart|lua|pl|html)$/;

export const SOURCES = ECOSYSTEMS.flatMap(({ source }) => source ?? []);

export function sourceOf(path: string): SourceRules | undefined {
  return SOURCES.find(({ files }) => files.test(path));
}

/** Tests, and the helpers, fixtures and snapshots that only they use. */
export function isTestPath(path: string): boolean {
  return TEST_FOLDER.test(path) || isNamedAsTest(path) || looksLike("testHelper", path);
}

export function isNamedAsTest(path: string): boolean {
  return looksLike("testFile", path);
}

export function isCodePath(path: string): boolean {
  return sourceOf(path) !== undefined || OTHER_CODE.test(path);
}

/** A test path, or a file of a language whose tests can stand beside the code. */
export function mayHoldTests(path: string): boolean {
  return isTestPath(path) || Boolean(sourceOf(path)?.inlineTests);
}

/** Whether a runner can be pointed at this file, as against a helper or a fixture. */
export function holdsTests(path: string, text: string): boolean {
  if (isNamedAsTest(path)) return true;
  if (!isTestPath(path) || /(^|\/)(_*fixtures?_*|testdata)\//.test(path)) return false;
  return sourceOf(path)?.holdsTests(path, text) ?? false;
}

/** Whether tests in other files may lean on this one. */
export function supportsTests(path: string, text: string): boolean {
  return !holdsTests(path, text) || (sourceOf(path)?.exportsCode(text) ?? false);
}
