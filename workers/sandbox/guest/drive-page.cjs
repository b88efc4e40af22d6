// The browser tool, inside the sandbox: keeps one page open, and answers each line of JSON with one.
// page-driver.ts has the shapes of both.
const { createInterface } = require("node:readline");
const { setTimeout: pause } = require("node:timers/promises");
const { describeThrown, launch, newContext, visit } = require("./chromium.cjs");

const MAX_MESSAGES = 200;
const MAX_MESSAGE_LENGTH = 1_000;
const MAX_TEXT_LENGTH = 200_000;
const MAX_SHOT_PIXELS = 4_000;
const QUIET_MS = 150;
const SETTLE_MS = 2_000;

let page;
let hasCrashed = false;
/** The latest of what the console printed, with failed requests. */
const messages = [];
/** What has happened since the last answer, and should not wait to be asked for. */
let news = [];
const loading = new Set();

function log(text, isNews = true) {
  const line = text.slice(0, MAX_MESSAGE_LENGTH);
  if (messages.push(line) > MAX_MESSAGES) messages.shift();
  if (isNews && news.length < MAX_MESSAGES) news.push(line);
}

function follow(opened) {
  const opener = page;
  page = opened;
  if (opener) {
    log("A new tab opened, and is now the page.");
    opened.setViewportSize(opener.viewportSize()).catch(() => {});
  }
  opened.on("close", () => {
    if (page === opened && opener) page = opener;
  });
  opened.on("crash", () => {
    hasCrashed = true;
  });
  opened.on("pageerror", (error) => log(`Uncaught ${describeThrown(error)}`));
  opened.on("download", (download) => log(`A download began: ${download.suggestedFilename()}`));
  opened.on("dialog", (dialog) => {
    log(`Accepted a dialog (${dialog.type()}): ${dialog.message()}`);
    dialog.accept().catch(() => {});
  });
}

function watch(context) {
  context.on("page", follow);
  context.on("console", (message) => {
    // The request itself is reported, with its address.
    if (message.text().startsWith("Failed to load resource")) return;
    log(`console.${message.type()}: ${message.text()}`, /^(error|warning|assert)$/.test(message.type()));
  });
  const name = (request) => `${request.method()} ${request.url()}`;
  context.on("request", (request) => loading.add(request));
  context.on("requestfinished", (request) => loading.delete(request));
  context.on("requestfailed", (request) => {
    loading.delete(request);
    const reason = request.failure()?.errorText;
    log(`${name(request)} failed: ${reason}`, reason !== "net::ERR_ABORTED");
  });
  context.on("response", (response) => {
    if (response.status() >= 400) log(`${name(response.request())} answered ${response.status()}`);
  });
}

/** Waits for the requests that an action set off. One that outlasts the wait, such as a stream, is not waited for again. */
async function settle() {
  const deadline = Date.now() + SETTLE_MS;
  do await pause(QUIET_MS);
  while (loading.size > 0 && Date.now() < deadline);
  loading.clear();
}

async function locate(target) {
  const [, ref] = /^\[?(?:ref=)?((?:f\d+)?e\d+)\]?$/.exec(target) ?? [];
  if (!ref) return page.locator(target);
  const element = page.locator(`aria-ref=${ref}`);
  if (await element.count().catch(() => 0)) return element;
  throw new Error(`The page has no ${ref} now. Use a ref from the latest snapshot.`);
}

/** Runs in the page. Names the outermost elements that stick out, other than those in a box that scrolls or clips. */
function measureOverflow() {
  const { scrollWidth, clientWidth } = document.documentElement;
  if (scrollWidth <= clientWidth) return null;
  const culprits = [];
  const search = (parent) => {
    for (const element of parent.children) {
      if (culprits.length === 5) return;
      const { overflowX, position } = getComputedStyle(element);
      const right = Math.round(element.getBoundingClientRect().right + scrollX);
      const name = [element.localName + (element.id && `#${element.id}`), ...element.classList].slice(0, 3).join(".");
      if (position === "fixed") continue;
      if (right > clientWidth) culprits.push(`${name} reaches ${right}px`);
      else if (overflowX === "visible") search(element);
    }
  };
  search(document.body ?? document.documentElement);
  return { width: scrollWidth, culprits };
}

async function capture({ target, fullPage }) {
  if (!/^(https?|file):/.test(page.url())) throw new Error("No page has loaded, so there is nothing to show.");
  if (target) return { png: await (await locate(target)).screenshot({ animations: "disabled" }) };
  if (!fullPage) return { png: await page.screenshot({ animations: "disabled" }) };
  const clip = { x: 0, y: 0, width: MAX_SHOT_PIXELS, height: MAX_SHOT_PIXELS };
  const height = await page.evaluate(() => document.documentElement.scrollHeight);
  const text = height > clip.height ? `It shows the first ${clip.height} of the page's ${height} pixels.` : undefined;
  return { png: await page.screenshot({ animations: "disabled", fullPage, clip }), text };
}

/** These set nothing off that must be waited for. Each may return text for the answer, and a screenshot. */
const READS = {
  resize: async () => {},
  snapshot: async () => {},
  console: async () => {
    news = [];
    return { text: messages.join("\n") || "The console is empty." };
  },
  screenshot: capture,
};

const ACTS = {
  open: ({ url, timeoutMs }) => visit(page, url, timeoutMs),
  click: async ({ target }) => (await locate(target)).click(),
  hover: async ({ target }) => (await locate(target)).hover(),
  wait: async ({ target }) => (await locate(target)).first().waitFor(),
  press: async ({ target, text }) => (target ? await locate(target) : page.keyboard).press(text),
  async type({ target, text }) {
    const field = await locate(target);
    const type = await field.evaluate((element) => element.type);
    if (type === "file") await field.setInputFiles(text);
    else await (/^select-/.test(type) ? field.selectOption(text) : field.fill(text));
  },
  async evaluate({ text, timeoutMs }) {
    // Models write a function as often as an expression.
    const called = page
      .evaluateHandle(text)
      .then((handle) => handle.evaluate((value) => (typeof value === "function" ? value() : value)));
    return { text: JSON.stringify(await within(timeoutMs, called)) ?? "undefined" };
  },
};

function within(ms, task) {
  const late = () => Promise.reject(new Error(`No answer came in ${ms / 1_000} s.`));
  return Promise.race([task, pause(ms).then(late)]);
}

async function act(request) {
  const { action, width, height, colorScheme, fill } = request;
  if (colorScheme) await page.emulateMedia({ colorScheme });
  const size = page.viewportSize();
  if (width || height) {
    await page.setViewportSize({ width: width ?? size.width, height: height ?? size.height });
    await settle();
  }
  for (const field of fill ?? []) await ACTS.type(field);
  if (READS[action]) return READS[action](request);
  const result = await ACTS[action](request);
  if (action !== "open") await settle();
  return result;
}

async function look({ action, target }, hasFailed) {
  const root = action === "snapshot" && target && !hasFailed ? await locate(target) : page;
  const [title, isDark, overflow, snapshot] = await Promise.all([
    page.title(),
    page.evaluate(() => matchMedia("(prefers-color-scheme: dark)").matches),
    page.evaluate(measureOverflow),
    root.ariaSnapshot({ mode: "ai" }),
  ]);
  return {
    url: page.url(),
    title,
    isDark,
    ...page.viewportSize(),
    overflow,
    snapshot: snapshot.slice(0, MAX_TEXT_LENGTH),
  };
}

async function answer(request) {
  const { timeoutMs } = request;
  page.context().setDefaultTimeout(timeoutMs);
  let error;
  const failed = (thrown) => {
    error ??= thrown.message.slice(0, MAX_TEXT_LENGTH);
  };
  const { text, png } = (await act(request).catch(failed)) ?? {};
  // A page that is being replaced cannot be read, so a first failure gets a second try.
  const looking = look(request, Boolean(error)).catch(async (thrown) => {
    if (request.action === "snapshot") failed(thrown);
    await settle();
    return look(request, true);
  });
  const seen = await within(Math.max(timeoutMs, SETTLE_MS), looking).catch(() => null);
  const reply = { error, text: text?.slice(0, MAX_TEXT_LENGTH), png: png?.toString("base64"), news };
  news = [];
  return { ...reply, page: seen ?? (hasCrashed || page.isClosed() ? "crashed" : "hung") };
}

async function main() {
  const browser = await launch();
  browser.on("disconnected", () => process.exit(1));
  const context = await newContext(browser);
  watch(context);
  await context.newPage();
  for await (const line of createInterface({ input: process.stdin }))
    process.stdout.write(`${JSON.stringify(await answer(JSON.parse(line)))}\n`);
  process.exit(0);
}

main().catch((error) => {
  console.error(error.message);
  process.exit(1);
});
