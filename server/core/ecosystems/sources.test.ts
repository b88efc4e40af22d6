import { expect, test } from "vitest";
import { holdsTests } from "./sources";

const CASE = "class Views(TestCase):\n    def test_home(self): ...\n";

test.each([
  ["shop/tests_views.py", CASE, true],
  ["shop/tests/testviews.py", CASE, true],
  ["shop/tests/testing.py", "def make_user(): ...\n", false],
  ["shop/tests/mixins.py", CASE, false],
  ["shop/settings/test.py", "DEBUG = True\n", false],
])("knows whether unittest would find tests in %s", (path, text, holds) => {
  expect(holdsTests(path, text)).toBe(holds);
});
