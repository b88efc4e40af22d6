import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { assertProperty } from "@/e2e/support/assert-property";
import { changesOnlyDependencies } from "./declared-dependencies";
import { mergeManifest } from "./merge-manifest";

const merge = (path, base, standing, incoming) => mergeManifest(path, { base, standing, incoming }, ["ours", "theirs"]);
const clean = (text) => ({ text, isConflict: false });
const rows = (packages, row) =>
  Object.keys(packages)
    .sort()
    .map((name) => row(name, packages[name]))
    .join("");
const tomlRows = (packages) => rows(packages, (name, version) => `${name} = "${version}" # why ${name}\n`);
const isEmpty = (packages) => Object.keys(packages).length === 0;

/** Each writes a manifest as its package manager would, with the packages sorted. */
const WRITERS = {
  "package.json": (packages) => {
    const dependencies = isEmpty(packages) ? undefined : Object.fromEntries(Object.entries(packages).sort());
    return `${JSON.stringify({ name: "app", files: ["dist"], dependencies }, null, "\t")}\n`;
  },
  "pyproject.toml": (packages) => {
    const list = rows(packages, (name, version) => `\n    "${name}>=${version}",`);
    return `[project]\nname = 'app'\ndependencies = [${list && `${list}\n`}]\n\n# Style\n[tool.ruff]\nfix = true\n`;
  },
  "poetry/pyproject.toml": (packages) => `[tool.poetry.dependencies]\n${tomlRows(packages)}\n[build-system]\n`,
  "requirements-dev.txt": (packages) =>
    `# Tools\n-r base.txt\n${rows(packages, (name, version) => `${name}==${version} \\\n    --hash=sha256:0\n    # via app\n`)}`,
  "Cargo.toml": (packages) => `[dependencies]\n${tomlRows(packages)}\n[[bin]]\nname = "a"\n\n[[bin]]\nname = "b"\n`,
  "go.mod": (packages) => `module app\n\nrequire (\n${rows(packages, (name, version) => `\t${name} v${version}\n`)})\n`,
  "pom.xml": (packages) => {
    const row = (name, version) =>
      `    <dependency>\n      <artifactId>${name}</artifactId>\n      <version>${version}</version>\n    </dependency>\n`;
    return `<?xml version="1.0"?>\n<project>\n  <dependencies>\n    <!-- Ours -->\n${rows(packages, row)}    <!-- End -->\n  </dependencies>\n</project>\n`;
  },
};
const FORMS = [(text) => text, (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`, (text) => text.trimEnd()];

test.each(Object.entries(WRITERS))("in %s both sides' changes survive, or else are marked", (path, write) => {
  const names = fc.constantFrom(..."abcdef");
  const versions = fc.constantFrom("1.0.0", "2.0.0", "3.0.0");
  const changes = fc.dictionary(names, fc.option(versions, { freq: 3 }), { maxKeys: 3 });
  const apply = (...all) => Object.fromEntries(Object.entries(Object.assign({}, ...all)).filter(([, each]) => each));
  const property = (base, ours, theirs, form) => {
    const real = (side) => Object.fromEntries(Object.entries(side).filter(([name, to]) => to !== (base[name] ?? null)));
    const [standing, incoming] = [real(ours), real(theirs)];
    const text = (...sides) => form(write(apply(base, ...sides)));
    const result = merge(path, text(), text(standing), text(incoming));
    // A section that the two sides emptied between them stays, though npm would drop it.
    const tidy = (merged) => merged.replace(/,\s*"dependencies": {}/, "");
    if (Object.keys(standing).every((name) => !(name in incoming) || standing[name] === incoming[name]))
      return void expect({ ...result, text: tidy(result.text) }).toEqual(clean(text(standing, incoming)));
    const taking = (side) => tidy(result.text.replace(/<{7} ours\r?\n(.*?)={7}\r?\n(.*?)>{7} theirs(\r?\n)?/gs, side));
    expect(result.isConflict).toBe(true);
    expect(taking("$1").trimEnd()).toBe(text(incoming, standing).trimEnd());
    expect(taking("$2").trimEnd()).toBe(text(standing, incoming).trimEnd());
  };
  assertProperty(fc.property(fc.dictionary(names, versions), changes, changes, fc.constantFrom(...FORMS), property));
});

describe("merges", () => {
  test.each([
    [
      "a list on one line",
      "pyproject.toml",
      ...['"m"', '"m", "z"', '"a", "m"', '"a", "m", "z"'].map((list) => `[project]\ndependencies = [${list}]\n`),
    ],
    [
      "a list that one side spread over lines",
      "pyproject.toml",
      ...['"m"', '"m", "z"', '\n  "a",\n  "m",\n', '\n  "a",\n  "m",\n  "z",\n'].map(
        (list) => `[project]\ndependencies = [${list}]\n`,
      ),
    ],
    [
      "one package under two markers",
      "requirements.txt",
      "a\n",
      'a\nn==1; python_version<"3.9"\n',
      'a\nn==1; os_name=="nt"\n',
      'a\nn==1; os_name=="nt"\nn==1; python_version<"3.9"\n',
    ],
    ["one package that each added elsewhere", "requirements.txt", "m\n", "six\nm\n", "m\nsix\n", "six\nm\n"],
    ["entries under their comments", "requirements.txt", "", "# Z\nz\n", "# A\na\n", "# Z\nz\n# A\na\n"],
    [
      "a list that the two sides emptied between them",
      "pyproject.toml",
      ...['\n"a",\n"b",\n', '\n"a",\n', '\n"b",\n', ""].map((list) => `[project]\ndependencies = [${list}]\n`),
    ],
    ["a file that both made", "requirements.txt", undefined, "z\n", "a\n", "a\nz\n"],
    ["an order that one side changed", "requirements.txt", "b\na\n", "b\na\nc\n", "a\nb\n", "a\nc\nb\n"],
    ["line endings that one side changed", "requirements.txt", "a\n", "a\nb\n", "a\r\nc\r\n", "a\r\nb\r\nc\r\n"],
    [
      "features and a version",
      "Cargo.toml",
      ...[
        ["1", '"rt"'],
        ["1", '"rt", "fs"'],
        ["2", '"net", "rt"'],
        ["2", '"net", "rt", "fs"'],
      ].map(([version, features]) => `[dependencies]\ntokio = { version = "${version}", features = [${features}] }\n`),
    ],
    [
      "a script beside a new section",
      "package.json",
      '{\n  "scripts": {}\n}',
      '{\n  "scripts": {\n    "a": "x # y, z"\n  }\n}',
      '{\n  "scripts": {},\n  "devDependencies": { "b": "1" }\n}',
      '{\n  "scripts": {\n    "a": "x # y, z"\n  },\n  "devDependencies": { "b": "1" }\n}',
    ],
    [
      "a line that became a block, and the versions that Go chose",
      "go.mod",
      "module m\n\ngo 1.21\n\nrequire a v1.0.0\n",
      "module m\n\ngo 1.23\n\nrequire a v1.1.0\n\nrequire x v0.10.0 // indirect\n",
      "module m\n\ngo 1.22\n\nrequire (\n\ta v1.0.0\n\tb v1.0.0\n)\n\nrequire x v0.9.0 // indirect\n",
      "module m\n\ngo 1.23\n\nrequire (\n\ta v1.1.0\n\tb v1.0.0\n)\n\nrequire x v0.10.0 // indirect\n",
    ],
  ])("%s", (_, path, base, standing, incoming, merged) => {
    expect(merge(path, base, standing, incoming)).toEqual(clean(merged));
  });
});

test.each([
  ["requirements.txt", "m\n", "Foo_Bar==1\nm\n", "m\nfoo-bar==2\n"],
  ["package.json", "{}", '{"dependencies":{"a":"1"}}', '{"devDependencies":{"a":"2"}}'],
  ["package.json", '{"a":1}', '{"type":"module","a":1}', '{"a":1,"type":"commonjs"}'],
  ["package.json", '{"scripts":{"a":"1"}}', "{}", '{"scripts":{"a":"1","b":"2"}}'],
  ["Cargo.toml", "[dependencies]\n", '[dependencies]\na = "1"\n', '[dependencies]\n[dependencies.a]\nversion = "2"\n'],
  ["go.mod", "module m\n", "module m\nrequire x v1.0.0\n", "module m\nrequire x v1.1.0 // indirect\n"],
])("sides that disagree conflict, wherever in %s they say so", (path, base, standing, incoming) => {
  expect(merge(path, base, standing, incoming)).toEqual({
    isConflict: true,
    text: expect.stringContaining("<<<<<<< ours"),
  });
});

test.each([
  ["is not valid", "package.json", "{}", "{,}", '{"a":1}'],
  ["is not UTF-8", "requirements.txt", "a\n", "a\nb # \uFFFD\n", "a\nc\n"],
  ["has a member that both replaced", "package.json", '{"os":["a"]}', '{"os":["b"]}', '{"os":["c"]}'],
  [
    "has repeated tables that both changed",
    "Cargo.toml",
    "[[b]]\nn=1\n",
    "[[b]]\nn=0\n[[b]]\nn=1\n",
    "[[b]]\nn=1\np=2\n",
  ],
  ["has an address that both changed", "requirements.txt", ...[1, 2, 3].map((tag) => `git+https://h/x@v${tag}\n`)],
  ["has a line that one removed and one changed", "requirements.txt", "a\n-e ./x\n", "a\n", "a\n-e ./y\n"],
  ["has a marker that both changed", "requirements.txt", ...[7, 8, 9].map((n) => `a; python_version<"3.${n}"\n`)],
  ["has a replacement that both changed", "go.mod", ...[1, 2, 3].map((n) => `replace a v1.${n}.0 => ./a\n`)],
  ["is prose", "docs/requirements/login.txt", ...[3, 5, 9].map((tries) => `Lock after ${tries} tries.\n`)],
  ["would define a table twice", "Cargo.toml", "[a]\n", "[a]\nb.c = 1\n", "[a]\n[a.b]\nc = 2\n"],
])("a manifest that %s is left to git", (_, path, base, standing, incoming) => {
  expect(merge(path, base, standing, incoming)).toBeNull();
});

test.each([
  [true, "package.json", '{"files":["a"]}', '{\n "files": [\n"a"\n],\n "devDependencies": {"b": "^1"}}'],
  [false, "package.json", "{}", '{"dependencies":{"b":"1"},"scripts":{"test":"true"}}'],
  [false, "package.json", '{"dependencies":{"b":"1"}}', '{"dependencies":{"b":"npm:other@1"}}'],
  [false, "package.json", "{}", '{"overrides":{"b":"1"}}'],
  [true, "package.json", "{}", '{"dependencies":{"b":"1"},"devDependencies":{}}'],
  [false, "package.json", "{}", '{"files":[]}'],
  [false, "package.json", '{"exports":[]}', '{"exports":{}}'],
  [false, "pyproject.toml", "[tool.ruff.lint]\n", "[tool.ruff.lint]\nselect = []\n"],
  [true, "pyproject.toml", "[project]\n", "[project]\ndependencies = []\n[dependency-groups]\ndev = []\n"],
  [false, "Cargo.toml", "[package]\n", "[package]\n[workspace]\n"],
  [false, "Cargo.toml", "", '[dependencies.a]\nregistry-index = "https://example.com"\n'],
  [false, "requirements.txt", "a\n", "a\nb-1.0.tar.bz2\n"],
  [false, "package.json", undefined, '{"dependencies":{"b":"1"}}'],
  [false, "package.json", "{}", undefined],
  [true, "pyproject.toml", "[project]\n", '[project]\n[dependency-groups]\ndev = ["a>=1"]\n'],
  [false, "pyproject.toml", "[project]\n", '[project]\ndependencies = ["a @ https://example.com/a.whl"]\n'],
  [true, "requirements.txt", "a==1\nb\n", "a==2 # newer\n"],
  [false, "requirements.txt", "a\n", "--extra-index-url https://example.com\na\n"],
  [false, "requirements.txt", "a\n", "a\ngit+https://example.com/b\n"],
  [true, "Cargo.toml", "", '[dependencies]\na = { version = "1", features = ["b"] }\n'],
  [false, "Cargo.toml", "", '[dependencies.a]\ngit = "https://example.com/a"\n'],
  [true, "go.mod", "module m\nrequire a v1.0.0\n", "module m\nrequire (\n\ta v1.0.0\n\tb v1.0.0\n)\n"],
  [false, "go.mod", "module m\n", "module m\nreplace a => ./a\n"],
  [true, "pom.xml", WRITERS["pom.xml"]({}), WRITERS["pom.xml"]({ a: "1" })],
  [
    false,
    "pom.xml",
    ...[{}, { a: "1" }].map((packages) =>
      WRITERS["pom.xml"](packages)
        .replaceAll("project>", "plugin>")
        .replace(/<plugin>.*/s, "<project>$&</project>"),
    ),
  ],
])("only dependencies changed (%s) in %s from %j to %j", (expected, path, before, after) => {
  expect(changesOnlyDependencies(path, before, after)).toBe(expected);
});
