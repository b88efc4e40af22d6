// Runs in a thread of its own, because a large or odd page can keep a parser busy for longer than a lease lasts.
const { parentPort, workerData } = require("node:worker_threads");
const { createDocument } = require("@mixmark-io/domino");
const Turndown = require("turndown");

const NOT_CONTENT = `script, style, noscript, template, svg, iframe, nav, button, select, [role="navigation"],
  [role="search"], [aria-hidden="true"], body > footer`;
/** The label of a heading's link to itself. */
const BARE_LABEL = /^[\s#¶§🔗\u200b]*$/u;

const { html, url, anchor, anchorMark } = workerData;
const document = createDocument(html);
const all = (selector, within = document) => Array.from(within.querySelectorAll(selector));
const base = URL.parse(document.querySelector("base[href]")?.getAttribute("href") ?? "", url) ?? url;

function addressIn(element, attribute) {
  const address = URL.parse(element.getAttribute(attribute) ?? "", base)?.href;
  return address?.startsWith("http") ? address : null;
}

function codeBlock(_, pre) {
  for (const lineEnd of all("br", pre)) lineEnd.replaceWith("\n");
  const code = pre.textContent.replace(/\n$/, "");
  const classes = [pre, pre.firstElementChild, pre.parentNode?.parentNode].map((each) => each?.className).join(" ");
  const language = /\b(?:language|lang|highlight)-([\w+#-]+)/.exec(classes)?.[1] ?? "";
  const fence = "`".repeat((code.match(/`{3,}/g) ?? []).reduce((most, { length }) => Math.max(most, length + 1), 3));
  return `\n\n${fence}${language}\n${code}\n${fence}\n\n`;
}

function link(label, element) {
  const address = addressIn(element, "href");
  if (BARE_LABEL.test(label)) return "";
  const isElsewhere = address && address.split("#")[0] !== url;
  if (!isElsewhere || label.includes("\n")) return label;
  // A page of API reference is mostly links to its own site.
  return `[${label}](${address.replace(`${new URL(url).origin}/`, "/")})`;
}

function tableRow(cells, row) {
  const isFirst = row.closest("table")?.querySelector("tr") === row;
  return `\n|${cells}${isFirst ? `\n|${" --- |".repeat(row.children.length)}` : ""}`;
}

const turndown = new Turndown({ headingStyle: "atx", bulletListMarker: "-" })
  .addRule("code", { filter: "pre", replacement: codeBlock })
  .addRule("link", { filter: "a", replacement: link })
  .addRule("image", { filter: "img", replacement: (_, image) => (image.alt ? `[Image: ${image.alt}]` : "") })
  .addRule("cell", {
    filter: ["th", "td"],
    replacement: (text) => ` ${text.trim().replace(/\s+/g, " ").replaceAll("|", "\\|")} |`,
  })
  .addRule("row", { filter: "tr", replacement: tableRow })
  .addRule("rows", { filter: ["thead", "tbody", "tfoot"], replacement: (rows) => rows });
// A model reads this and nothing renders it, so `snake_case` must stay as it is.
turndown.escape = (text) => text;

const target = anchor && (document.getElementById(anchor) ?? all("a[name]").find(({ name }) => name === anchor));
if (target) target.before(anchorMark);
for (const element of all(NOT_CONTENT)) element.remove();
const mains = all('main, [role="main"]');
const content = mains.length === 1 ? mains[0] : document.body;
parentPort.postMessage({ title: document.title, text: content ? turndown.turndown(content) : "" });
