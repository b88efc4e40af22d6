import fc from "fast-check";
import { expect, test } from "vitest";
import { assertProperty } from "@/e2e/support/assert-property";
import { uploadAddress } from "@/server/core/forge/uploads";
import { titleOf } from "@/server/core/run/plan/brief";
import { attachmentPath, attachmentsIn, markdownLink } from "./attachment";
import { linksIn, localPathOf, replaceLinks } from "./markdown-links";

const ID = "0123456789abcdef";
const UUID = "24e5782e-2045-4fd3-80b1-b261ebc497b9";

test("any file's name gives a plain path in its own folder, and a link from which that path is read back", () => {
  const name = fc.oneof(
    fc.string({ unit: "grapheme" }),
    fc.stringMatching(/^[a./\\ \][(`<*!-]{0,120}$/, { size: "max" }),
  );
  assertProperty(
    fc.property(name, fc.boolean(), (label, isImage) => {
      const path = attachmentPath(ID, label);
      expect(path).toMatch(/^\/tmp\/attachments\/\w{16}\/\w[\w.-]*$/);
      const link = markdownLink({ label, url: path, isImage });
      expect(attachmentsIn(`See ${path}.`, link).map((each) => each.path)).toEqual([path]);
      expect(linksIn(link).map(({ url }) => url)).toEqual([path]);
    }),
  );
  expect(
    ["Écran 2 (new).PNG", "图.png", ".env", `${"a".repeat(300)}.csv`].map((name) => attachmentPath(ID, name).slice(34)),
  ).toEqual([...["Ecran-2-new-.PNG", "file.png", "file.env"], `${"a".repeat(72)}.csv`]);
});

test("links are found in each way that Markdown writes them, and only their addresses change", () => {
  const lines = [
    ['\uFEFF![a *b*](<my mock.png> "Title")', "\uFEFF![a b](NEW)"],
    ["[![thumb](t.png)](big%20one.png) and [**log**](a\\(1\\).log)", "[![thumb](NEW)](NEW) and [**log**](NEW)"],
    ['See <IMG width="5" alt="x" SRC=\'h.png\' />.', "See ![x](NEW)."],
    ["![by name][ref]\r\n\r\n[ref]: r.png", "![by name][ref]\r\n\r\n[ref]: NEW"],
    ["`![code](c.png)`\r\n\r\n```\r\n![code](c.png)\r\n```\r\n\r\n<!-- <img src=c.png> -->"],
    ["[site](https://example.com/a.png) [heading](#top) <https://example.com>"],
  ];
  const text = lines.map(([before]) => before).join("\r\n\r\n");
  const links = linksIn(text);
  const local = links.filter(({ url }) => localPathOf(url));
  expect(local.map(({ url }) => localPathOf(url))).toEqual([
    "my mock.png",
    "t.png",
    "big one.png",
    "a(1).log",
    "h.png",
    "r.png",
  ]);
  const replaced = replaceLinks(text, links, new Map(local.map(({ url }) => [url, "NEW"])));
  expect(replaced).toBe(lines.map((pair) => pair.at(-1)).join("\r\n\r\n"));
});

test("text that is nested too deeply to walk has no links", () => {
  expect(linksIn(`${">".repeat(8_000)}[a](b)`)).toEqual([]);
});

test("a title holds no attachment's path", () => {
  const link = `![the mock](${attachmentPath(ID, "a.png")})`;
  const briefs = [`${link}\n\nFix the menu`, `Build ${link} today`, link];
  expect(briefs.map(titleOf)).toEqual(["Fix the menu", "Build the mock today", "the mock"]);
});

test("only a forge's own uploads have an address to download", () => {
  const github = { kind: "github", site: "https://github.com" };
  const own = [
    `https://github.com/user-attachments/assets/${UUID}`,
    "https://github.com/user-attachments/files/12/a.log",
    `https://github.com/o/r/assets/7/${UUID}`,
    "https://user-images.githubusercontent.com/1/2.png",
  ];
  expect(own.map((link) => uploadAddress(github, link))).toEqual(own);
  const others = [
    `https://github.com.far.example/user-attachments/assets/${UUID}`,
    `http://github.com/user-attachments/assets/${UUID}`,
    "https://github.com/user-attachments/files/12/../../../o/r/raw/main/a",
    "https://user-images.githubusercontent.com@far.example/2.png",
    "docs/a.png",
  ];
  expect(others.map((link) => uploadAddress(github, link))).toEqual(others.map(() => null));
  const gitea = { kind: "gitea", site: "https://git.example/sub" };
  for (const start of ["", "/", "https://far.example/o/r/"])
    expect(uploadAddress(gitea, `${start}attachments/${UUID}`)).toBe(`https://git.example/sub/attachments/${UUID}`);
  expect(uploadAddress(gitea, "/attachments/../api/v1/user")).toBeNull();
});
