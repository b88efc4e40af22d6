// A browser gate, inside the sandbox: starts the app, opens each page, and writes a result and a screenshot for each.
const { spawn } = require("node:child_process");
const { writeFileSync } = require("node:fs");
const { setTimeout: pause } = require("node:timers/promises");

const { run, url, pages, folder } = JSON.parse(process.argv[2]);
const START_MS = 120_000;
const PAGE_MS = 30_000;

// The app starts first, so that it gets ready while Playwright loads.
const app = spawn("bash", ["-c", run], { stdio: ["ignore", "inherit", "inherit"], detached: true });
const { describeThrown, launch, newContext, visit } = require("./chromium.cjs");

/** Playwright kills its browser as the process exits. */
function end(code, message) {
  if (message) console.error(message);
  if (app.exitCode === null && app.signalCode === null) process.kill(-app.pid, "SIGKILL");
  process.exit(code);
}

app.on("exit", (code) => code !== 0 && end(1, `The app stopped with exit code ${code}.`));

async function check(context, path, index) {
  const { origin, href } = new URL(path, url);
  const page = await context.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(describeThrown(error)));
  page.on("response", (response) => {
    const isNeeded = /^(document|script|stylesheet)$/.test(response.request().resourceType());
    if (response.url().startsWith(origin) && response.status() >= (isNeeded ? 400 : 500))
      errors.push(`${response.url()} answered ${response.status()}`);
  });
  await visit(page, href, PAGE_MS).catch((error) =>
    errors.push(error.name === "TimeoutError" ? "The page did not finish loading." : error.message.split("\n")[0]),
  );
  await page.screenshot({ path: `${folder}/${index}.png`, timeout: PAGE_MS }).catch(() => {});
  await page.close();
  return errors.slice(0, 20);
}

async function main() {
  const browser = await launch();
  browser.on("disconnected", () => end(1, "Chromium stopped."));
  const deadline = Date.now() + START_MS;
  while (!(await fetch(url, { redirect: "manual" }).catch(() => null))) {
    if (Date.now() > deadline) end(1, `The app did not answer at ${url} within ${START_MS / 1_000} seconds.`);
    await pause(100);
  }
  const context = await newContext(browser);
  const results = [];
  for (const [index, path] of pages.entries()) results.push(await check(context, path, index));
  writeFileSync(`${folder}/errors.json`, JSON.stringify(results));
  end(0);
}

main().catch((error) => end(1, error.stack));
