import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { Markdown } from "./markdown";

const html = (text: string) => renderToStaticMarkup(<Markdown>{text}</Markdown>);

test.each([
  "<script>alert(1)</script>",
  '<img src="https://far.example/a.png" onerror="alert(1)">',
  '<iframe src="https://far.example"></iframe><style>*{background:url(https://far.example)}</style>',
  "[press](javascript:alert(1)) [press](data:text/html,x) [press](/api/auth/signout) <vbscript:x>",
  "![a](data:image/svg+xml,x) ![b][c]\n\n[c]: //far.example/a.png",
])("%s makes no element but a paragraph", (text) => {
  expect(html(text).match(/<(?!\/|div|p>)[^>]*>/g)).toBeNull();
});

test("an image becomes a link, and tables and code are drawn", () => {
  const drawn = html("![chart](https://far.example/a.png)\n\n| a |\n| - |\n| `b` |");
  expect(drawn).toMatch(/<a href="https:\/\/far.example\/a.png"[^>]*noreferrer[^>]*>Image: chart<\/a>/);
  expect(drawn).toContain("<td><code>b</code></td>");
  expect(drawn).not.toContain("<img");
});

test.each([
  ["quotes", `${">".repeat(5_000)} a`],
  ["lists", `${"- ".repeat(100)}a`],
  ["size", "a".repeat(200_001)],
])("past the limit on %s, the text is shown as it is", (_, text) => {
  expect(html(text)).toMatch(/^<div class="markdown"><pre>[^<]+<\/pre><\/div>$/);
});
