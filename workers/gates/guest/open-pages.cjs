// Runs inside the sandbox: starts the app, opens each page in Chromium, and writes a result and a screenshot for each.
// It speaks the DevTools protocol itself, because a project's sandbox holds only the project's own packages.
const { spawn } = require("node:child_process");
const { writeFileSync } = require("node:fs");
const { setTimeout: pause } = require("node:timers/promises");

const { run, url, pages, folder } = JSON.parse(process.argv[2]);
const START_MS = 120_000;
const PAGE_MS = 30_000;
const FIND =
  'for b in chromium chromium-browser google-chrome; do command -v $b >/dev/null && exec $b "$@"; done; exit 127';
// The sandbox is the boundary; Chromium's own cannot be nested in it.
const FLAGS =
  `--headless --no-sandbox --no-zygote --disable-gpu --disable-dev-shm-usage --no-first-run --no-proxy-server
  --disable-background-networking --disable-component-update --disable-sync --remote-debugging-pipe
  --window-size=1280,800 --user-data-dir=${folder}/profile`.split(/\s+/);

const app = spawn("bash", ["-c", run], { stdio: ["ignore", "inherit", "inherit"], detached: true });
const browser = spawn("bash", ["-c", FIND, "-", ...FLAGS], { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });

function end(code, message) {
  if (message) console.error(message);
  browser.kill("SIGKILL");
  if (app.exitCode === null && app.signalCode === null) process.kill(-app.pid, "SIGKILL");
  process.exit(code);
}

app.on("exit", (code) => code !== 0 && end(1, `The app stopped with exit code ${code}.`));
browser.on("exit", (code) => end(code === 127 ? 127 : 1, "Chromium is not installed, or stopped."));

const replies = new Map();
let onEvent = () => {};
let unread = "";
browser.stdio[3].on("error", () => {});
browser.stdio[4].setEncoding("utf8").on("error", () => {});
browser.stdio[4].on("data", (chunk) => {
  const messages = (unread + chunk).split("\0");
  unread = messages.pop();
  for (const message of messages.map((text) => JSON.parse(text))) (replies.get(message.id) ?? onEvent)(message);
});

function send(method, params, sessionId) {
  return new Promise((resolve) => {
    const id = replies.size + 1;
    replies.set(id, (message) => resolve(message.result ?? { errorText: message.error.message }));
    browser.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
  });
}

async function visit(page, index) {
  const { targetId } = await send("Target.createTarget", { url: "about:blank" });
  const { sessionId } = await send("Target.attachToTarget", { targetId, flatten: true });
  const { origin, href } = new URL(page, url);
  const errors = [];
  const reached = new Map();
  onEvent = ({ method, params, sessionId: from }) => {
    if (from !== sessionId) return;
    if (method === "Page.lifecycleEvent") reached.set(`${params.loaderId} ${params.name}`, Date.now());
    if (method === "Runtime.exceptionThrown") {
      errors.push(params.exceptionDetails.exception?.description ?? params.exceptionDetails.text);
    }
    if (
      method === "Network.responseReceived" &&
      params.response.status >= 400 &&
      params.response.url.startsWith(origin)
    ) {
      const { status, url: address } = params.response;
      if (status >= 500 || /^(Document|Script|Stylesheet)$/.test(params.type))
        errors.push(`${address} answered ${status}`);
    }
  };
  await Promise.all(["Page", "Runtime", "Network"].map((domain) => send(`${domain}.enable`, {}, sessionId)));
  await send("Page.setLifecycleEventsEnabled", { enabled: true }, sessionId);
  const deadline = Date.now() + PAGE_MS;
  const within = (promise) => Promise.race([promise, pause(PAGE_MS, { errorText: "The page did not answer." })]);
  const { errorText, loaderId } = await within(send("Page.navigate", { url: href }, sessionId));
  // A page that polls is never idle, so three seconds after loading will do.
  const settled = () => reached.has(`${loaderId} networkIdle`) || reached.get(`${loaderId} load`) < Date.now() - 3_000;
  while (!errorText && !settled() && Date.now() < deadline) await pause(50);
  if (errorText || !settled()) errors.push(errorText ?? "The page did not finish loading.");
  const { data } = await within(send("Page.captureScreenshot", {}, sessionId));
  if (data) writeFileSync(`${folder}/${index}.png`, data, "base64");
  await send("Target.closeTarget", { targetId });
  return errors.slice(0, 20);
}

async function main() {
  const deadline = Date.now() + START_MS;
  while (!(await fetch(url, { redirect: "manual" }).catch(() => null))) {
    if (Date.now() > deadline) end(1, `The app did not answer at ${url} within ${START_MS / 1_000} seconds.`);
    await pause(100);
  }
  const results = [];
  for (const [index, page] of pages.entries()) results.push(await visit(page, index));
  writeFileSync(`${folder}/errors.json`, JSON.stringify(results));
  end(0);
}

main().catch((error) => end(1, error.stack));
