// Answers each message `{ grammar, text, queries }` with what each query finds. Its arguments are packages of grammars.
const { parse, registerDynamicLanguage } = require("@ast-grep/napi");

const PARSED_BETWEEN_COLLECTIONS = 2_000_000;

registerDynamicLanguage(Object.fromEntries(process.argv.slice(2).map((name) => [name, require(name)])));

let parsed = 0;
process.on("message", ({ grammar, text, queries }) => {
  const root = parse(grammar, text).root();
  const describe = (node) => ({
    text: node.text(),
    name: (node.getMatch("NAME")?.text() ?? "").replace(/^["'`]|["'`]$/g, ""),
  });
  process.send(queries.map((rule) => root.findAll({ rule }).map(describe)));
  // Trees live outside the heap, so the collector does not know how much they hold.
  parsed += text.length;
  if (parsed < PARSED_BETWEEN_COLLECTIONS) return;
  parsed = 0;
  gc();
});
process.send("ready");
