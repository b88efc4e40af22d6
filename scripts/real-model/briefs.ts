import { testFile } from "@/e2e/support/node-project";

/** Small enough for a model of a few hundred million parameters to read whole. */
export const FILES = {
  "README.md": "# Sums\n\nA tiny libary of sums.\n",
  "src/sums.js": "exports.add = (a, b) => a + b;\nexports.half = (n) => n / 3;\n",
  "test/sums.test.js": testFile("add adds", 'require("../src/sums.js").add(1, 2) === 3'),
};

export const BRIEFS = {
  typo: 'In README.md, correct "libary" to "library".',
  fix: "`half(10)` in src/sums.js should return 5. Mend it, and add a test to test/sums.test.js.",
  add: "Add `double(n)` to src/sums.js. It returns n times 2. Add a test to test/sums.test.js.",
  module: 'Add src/greet.js, which exports `greet(name)`. `greet("Ada")` returns "Hello, Ada". Add a test.',
  vague: "Make it better.",
};
