import { expect, test } from "vitest";
import { sandboxWith } from "@/e2e/support/agent-session";
import { repoSettingsSchema } from "@/server/core/settings/repo-settings";
import { browserTool, resolveAddress } from "./browser-tool";

const PAGE = `<title>Shop</title><input aria-label="Name" id="who"><select><option>Small<option>Large</select>
  <button onclick="fetch('/save').then((r) => r.text()).then((t) => { said.textContent = t + who.value })">Save</button>
  <button onclick="console.log('asking'); confirm('Sure?'); missing()">Delete</button>
  <p id="said"></p>
  <div style="overflow: auto"><pre style="width: 900px">fine</pre></div><div class="wide" style="width: 600px">wide</div>`;
const SERVER = `const version = "one";
  require("node:http").createServer(({ url }, response) => {
    if (url === "/exit") console.log("Out of stock"), process.exit(1);
    if (url === "/save") console.log("No database"), response.writeHead(500).end("Sorry, ");
    else response.setHeader("content-type", "text/html").end(version + require("node:fs").readFileSync("index.html"));
  }).listen(3000);`;

async function openBrowser() {
  const settings = repoSettingsSchema.parse({ preview: { run: "node server.js", port: 3000 } });
  const workspace = await sandboxWith({ "index.html": PAGE, "server.js": SERVER }, { settings });
  const tool = browserTool(settings);
  const sandbox = { ...workspace };
  const context = { workspace: async () => sandbox, signal: new AbortController().signal, turns: [] };
  const use = (action, more = {}) => tool.run(tool.schema.parse({ action, ...more }), context);
  const run = (command) => workspace.exec({ command, timeoutMs: 60_000 });
  return { sandbox, workspace, use, run, say: async (action, more = {}) => (await use(action, more)).output };
}

test("an agent starts the app, uses its page, and is told what went wrong there", async () => {
  const { use, say, run, workspace } = await openBrowser();
  expect(await say("click", { target: "e1" })).toBe("No page is open. Use open first.");
  const first = await say("start");
  const refOf = (name) => new RegExp(`"${name}".*ref=(\\w+)`).exec(first)[1];
  const fill = [{ target: refOf("Name"), text: "Ann" }];
  expect(await say("type", { target: "select", text: "Large" })).toContain('"Large" [selected]');
  expect(await say("click", { target: refOf("Save"), fill })).toMatch(/save answered 500.*No database.*Sorry, Ann/s);
  const thrown = await say("click", { target: "text=Delete" });
  expect(thrown).toMatch(/dialog \(confirm\): Sure\?.*missing is not defined/s);
  expect(thrown).not.toMatch(/asking|answered 500|sideways/);
  expect(await say("console")).toMatch(/answered 500.*console.log: asking/s);
  expect(await use("click", { target: "e999" })).toMatchObject({
    isError: true,
    output: expect.stringContaining("has no e999"),
  });

  const { output, images } = await use("screenshot", { width: 390, height: 844, colorScheme: "dark" });
  expect(output).toContain("608px wide in a window of 390px. div.wide reaches 608px.\n[The snapshot has not changed.]");
  const png = Buffer.from(images[0].base64, "base64");
  expect([images[0].name, png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual(["/ at 390×844, dark", 390, 844]);
  expect(await workspace.changes()).toEqual([]);

  await run("sed -i s/one/two/ server.js");
  expect(await say("start")).toContain("two");
  await use("open", { url: "/exit" });
  expect(await say("open", { url: "/" })).toMatch(/^Nothing listens at .*:3000.*has stopped.*Out of stock/s);
  await run("echo 'throw Error(`Bad config`)' > server.js");
  expect(await say("start")).toMatch(/^The app has stopped.*Bad config/s);
});

test("after a hung page or a crashed browser, the next call works", async () => {
  const { use, say, run } = await openBrowser();
  await use("open", { url: "index.html" });
  const spin = { text: "() => { setTimeout(() => { for (;;); }, 0) }", timeoutSeconds: 0.5 };
  expect(await say("evaluate", spin)).toMatch(/^The page stopped answering/);
  expect(await say("evaluate", { url: "index.html", text: "[document.title, navigator.onLine]" })).toMatch(
    /^\["Shop",true]/,
  );
  await run(`for p in /proc/[0-9]*; do [[ $(<$p/comm) == chrom* ]] && kill -9 \${p#/proc/}; done; rm -r /tmp/.browser`);
  expect(await say("snapshot")).toMatch(/^The browser (has stopped|or its page crashed).*Use open/);
  expect(await say("open", { url: "index.html" })).toContain('button "Save"');
});

test("a sandbox without Chromium says how to get it, and one whose Node is too old is lent the worker's", async () => {
  const { sandbox, workspace, say, run } = await openBrowser();
  await run(`mkdir /tmp/bin; cd /tmp/bin; ln -s $(type -P bash chmod) .; echo 'echo v18.20.0' > node; chmod +x node`);
  sandbox.exec = (options) => workspace.exec({ ...options, env: { PATH: "/tmp/bin" } });
  expect(await say("open", { url: "index.html" })).toMatch(/no Chromium.*apt-get install chromium/);
  await run("ln -s $(type -P chromium-headless-shell chromium chromium-browser) /tmp/bin");
  expect(await say("open", { url: "index.html" })).toContain('button "Save"');
  expect((await run("/tmp/.browser/node --version")).output.trim()).toBe(process.version);
});

test.each([
  ["/cart?a=1#b", "http://localhost:3000/cart?a=1#b"],
  ["cart", "http://localhost:3000/cart"],
  ["/about.html", "http://localhost:3000/about.html"],
  ["localhost:8080/a", "http://localhost:8080/a"],
  ["HTTP://127.0.0.1:8080", "http://127.0.0.1:8080/"],
  ["./site/my page.HTML#top", "file:///workspace/site/my%20page.HTML#top"],
  ["/workspace/a.html", "file:///workspace/a.html"],
  ["/tmp/a.svg", "file:///tmp/a.svg"],
  ["https://example.test/a.html", null],
  ["//example.test", null],
  ["data:text/html,hello", null],
])("the address %s", (given, address) => {
  expect(resolveAddress(given, "http://localhost:3000/")).toBe(address);
});
