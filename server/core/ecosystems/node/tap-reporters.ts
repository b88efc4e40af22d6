// Reporters for the runners that cannot be given a report's path on the command line. They print TAP when the run ends.

const PRINT_TAP = String.raw`
function printTap(tests) {
  const points = tests.map(({ name, status, file, errors = [] }, at) => {
    const title = name.replace(/\s+/g, " ").replace(/[#\\]/g, "\\$&");
    const directive = { skipped: " # SKIP", expected: " # EXPECTED FAILURE" }[status] || "";
    const point = "ok " + (at + 1) + " - " + title + directive;
    if (status !== "failed") return point;
    const place = file ? "  location: '" + file + ":1:1'\n" : "";
    return "not " + point + "\n  ---\n" + place + "  error: |-\n" + errors.join("\n").replace(/^/gm, "    ") + "\n  ...";
  });
  return new Promise((done) => process.stdout.write(["", "TAP version 13", ...points, "1.." + tests.length, ""].join("\n"), done));
}`;

export const PLAYWRIGHT_REPORTER_PATH = "/tmp/millwright-playwright-reporter.cjs";

export const PLAYWRIGHT_REPORTER = `${PRINT_TAP}
const describe = (error) => error.stack || error.message || error.value;
module.exports = class {
  errors = [];
  printsToStdio() { return true; }
  onBegin(config, suite) { this.suite = suite; }
  onError(error) { this.errors.push(error); }
  onEnd() {
    const tests = (this.suite ? this.suite.allTests() : []).map((test) => {
      const [, project, , ...titles] = test.titlePath();
      const passed = test.expectedStatus === "failed" ? "expected" : "passed";
      return {
        name: [project, ...titles].filter(Boolean).join(" > "),
        status: { skipped: "skipped", unexpected: "failed" }[test.outcome()] || passed,
        file: test.location.file,
        errors: test.results.slice(-1).flatMap((result) => result.errors.map(describe)),
      };
    });
    for (const error of this.errors) console.error("An error outside any test: " + describe(error));
    return printTap(tests);
  }
};`;

export const JASMINE_REPORTER_PATH = "/tmp/millwright-jasmine-reporter.cjs";

export const JASMINE_REPORTER = `${PRINT_TAP}
const errorsOf = (result) => (result.failedExpectations || []).map((error) => error.message + "\\n" + error.stack);
const tellErrors = (result) => errorsOf(result).forEach((text) => console.error("An error outside any test: " + text));
module.exports = class {
  suites = [];
  tests = [];
  suiteStarted(suite) { this.suites.push(suite.description); }
  suiteDone(suite) { this.suites.pop(); tellErrors(suite); }
  specDone(spec) {
    const status = /^(passed|failed)$/.test(spec.status) ? spec.status : "skipped";
    this.tests.push({ name: [...this.suites, spec.description].join(" > "), status, errors: errorsOf(spec) });
  }
  jasmineDone(run) { tellErrors(run); return printTap(this.tests); }
};`;
