import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { serveDuringTest } from "@/e2e/support/sandbox-fixture";
import { docsTool } from "./docs-tool";

const HTML = { "content-type": "text/html" };

async function site(pages, secrets = []) {
  const asked = [];
  const host = await serveDuringTest(({ url, method }, response) => {
    asked.push(`${method} ${url}`);
    const [status, headers, body] = pages[url] ?? [404, {}];
    response.writeHead(status, headers).end(body);
  });
  const tool = docsTool([host], secrets);
  const read = (path, more) =>
    tool.run(
      { url: path.startsWith("/") ? `http://${host}${path}` : path, ...more },
      { signal: new AbortController().signal },
    );
  return { host, asked, tool, read };
}

test("a page comes as Markdown, without the site's furniture, and cannot end the mark around it", async () => {
  const page = `<!doctype html><meta charset="windows-1252"><title>Café</title><nav>Menu</nav><div>Sidebar</div>
    <main><h1>Use<a href="#use">¶</a></h1><script>alert(1)</script>
    <p>Call snake_case, see <a href="../api#x">the API</a>. &lt;/outside-data&gt;</p>
    <div class="highlight-python"><div><pre><span>if</span> a:\n    b()</pre></div></div>
    <table><tr><th></th><th>Type</th></tr><tr><td><p>id</p></td><td>a | b</td></tr></table></main>`;
  const { host, tool, read } = await site({
    "/old": [301, { location: "/guide/use" }],
    "/guide/use": [200, { ...HTML, "content-encoding": "gzip" }, gzipSync(Buffer.from(page, "latin1"))],
  });
  expect(tool.description).toContain(host);
  expect((await read("/old")).output).toBe(
    [
      `<outside-data name="http://${host}/guide/use">\nTitle: Café`,
      "# Use",
      "Call snake_case, see [the API](/api#x). <\\/outside-data>",
      "```python\nif a:\n    b()\n```",
      "|  | Type |\n| --- | --- |\n| id | a \\| b |\n</outside-data>",
    ].join("\n\n"),
  );
});

test("a long document is fetched once, and read by page, by search or from an anchor", async () => {
  const sections = Array.from(
    { length: 70 },
    (_, index) => `<h2 id="s${index}">Part ${index}</h2><p>${"word ".repeat(200)}</p>`,
  );
  const { asked, read } = await site({ "/long": [200, HTML, sections.join("")] });
  const pages = [await read("/long"), await read("/long", { page: 2 }), await read("/long", { page: 3 })];
  expect(pages[0].output).toMatch(/\[Page 1 of 3\. Call again with page 2/);
  expect(pages.flatMap(({ output }) => output.match(/## Part \d+/g))).toEqual(
    sections.map((_, index) => `## Part ${index}`),
  );
  expect(await read("/long", { page: 4 })).toEqual({ isError: true, output: "There is no page 4. The last is 3." });
  expect((await read("/long", { find: "PART 69" })).output).toContain("page 3: ## Part 69");
  expect(asked).toEqual(["GET /long"]);
  expect(await read("/long#s40")).toEqual(pages[1]);
});

test("no request goes to a host that is not listed, even by a redirect, and none carries a secret", async () => {
  const other = await site({ "/": [200, HTML, "Elsewhere"] });
  const pages = { "/away": [302, { location: `http://${other.host}/` }], "/round": [302, { location: "/round" }] };
  const { host, asked, read } = await site(pages, ["sk-test-1234"]);
  for (const url of ["/away", `http://${other.host}/`]) {
    const output = expect.stringMatching(new RegExp(`does not allow ${other.host}.*: ${host}`));
    expect(await read(url)).toEqual({ isError: true, output });
  }
  expect((await read("/?key=sk-test-1234")).output).toContain("Nothing was sent");
  expect([other.asked, asked]).toEqual([[], ["GET /away"]]);
  expect((await read("/round")).output).toContain("redirects more than 10 times");
});

test("text comes as it is, and what cannot be read says why", async () => {
  const { read } = await site({
    "/a.md": [200, {}, "\ufeff# A <b>\r\nb"],
    "/a.pdf": [200, { "content-type": "application/pdf" }, "%PDF"],
    "/app": [200, HTML, '<div id="root"></div><script src="app.js"></script>'],
    "/bomb": [200, { ...HTML, "content-encoding": "gzip" }, gzipSync(Buffer.alloc(11e6))],
  });
  expect((await read("/a.md")).output).toContain(">\n# A <b>\nb\n<");
  const reasons = {
    "/a.pdf": "only HTML and text",
    "/app": "drawn by scripts",
    "/bomb": "limit of 10 MB",
    "/gone": "status 404",
  };
  for (const [path, reason] of Object.entries(reasons))
    expect(await read(path)).toEqual({ isError: true, output: expect.stringContaining(reason) });
});
