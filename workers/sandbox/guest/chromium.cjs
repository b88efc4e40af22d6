// What the browser tool and browser gates share, inside the sandbox. install-browser.ts puts Playwright beside it.
const { chromium } = require("./playwright-core");

const WINDOW = { width: 1280, height: 800 };
/** A page that polls is never idle, so it gets this long after loading. */
const IDLE_MS = 3_000;

function launch() {
  return chromium.launch({
    executablePath: process.env.MILLWRIGHT_CHROMIUM,
    // The sandbox is the boundary; Chromium's own cannot be nested in it.
    chromiumSandbox: false,
    args: ["--no-zygote", "--disable-gpu", "--no-proxy-server"],
  });
}

async function newContext(browser) {
  const context = await browser.newContext({ viewport: WINDOW });
  // With only a loopback Chromium calls itself offline, and some apps would then hold their requests back.
  await context.addInitScript(() => Object.defineProperty(Navigator.prototype, "onLine", { get: () => true }));
  return context;
}

async function visit(page, url, timeout) {
  await page.goto(url, { timeout });
  await page.waitForLoadState("networkidle", { timeout: IDLE_MS }).catch(() => {});
}

function describeThrown(error) {
  return error.stack || `${error.name}: ${error.message}`;
}

module.exports = { launch, newContext, visit, describeThrown };
