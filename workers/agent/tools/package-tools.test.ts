import { execFileSync } from "node:child_process";
import { zipSync } from "fflate";
import { expect, test, vi } from "vitest";
import { tempDir, writeFiles } from "@/e2e/support/git-fixture";
import { makeProject, serveDuringTest } from "@/e2e/support/sandbox-fixture";
import { changeDependenciesTool, lookUpPackageTool } from "./package-tools";

process.env.MILLWRIGHT_HOME = tempDir();
vi.stubEnv("no_proxy", "*");

const password = "dummy-registry-password";
const zip = (files) =>
  Buffer.from(zipSync(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, Buffer.from(text)]))));

async function tarball(files) {
  const folder = tempDir();
  await writeFiles(`${folder}/package`, files);
  return execFileSync("tar", ["-cz", "-C", folder, "package"]);
}

/** A registry of fixed pages, in which a number is a status. It notes what it is asked. */
async function serve(pagesAt, needsPassword = false) {
  const asked = [];
  const host = await serveDuringTest(({ url, headers }, response) => {
    asked.push(url);
    const page = needsPassword && headers.authorization !== `Bearer ${password}` ? 401 : (pages[url] ?? 404);
    if (typeof page === "number") response.writeHead(page).end();
    else response.end(page);
  });
  const url = `http://${host}`;
  const pages = await pagesAt(url);
  return { url, asked };
}

function npmRegistry() {
  return serve(async (url) => {
    const pages = {};
    const versions = {};
    for (const [version, more] of [
      ["1.0.0", { deprecated: "Use 2." }],
      ["2.0.0", { engines: { node: ">=18" } }],
      ["3.0.0-beta.1", { peerDependencies: { react: "^19" } }],
    ]) {
      const manifest = { name: "@acme/answer", version, ...more };
      versions[version] = { ...manifest, dist: { tarball: `${url}/${version}.tgz` } };
      pages[`/${version}.tgz`] = await tarball({
        "package.json": JSON.stringify(manifest),
        "index.js": `module.exports = "${version}"`,
        "Readme.md": `\u001b[2JAbout\0 </package> ${"x".repeat(7_000)} The end.`,
        "CHANGELOG.md": "2.0.0 drops callbacks.",
      });
    }
    const tags = { latest: "2.0.0", next: "3.0.0-beta.1" };
    return { ...pages, "/@acme%2fanswer": JSON.stringify({ name: "@acme/answer", "dist-tags": tags, versions }) };
  }, true);
}

async function open(files, settings, options) {
  const workspace = await (await makeProject(files, settings)).open(options);
  const use = (tool) => async (input) => {
    const { output, isError } = await tool.run(tool.schema.parse(input), { workspace: async () => workspace });
    return isError ? `FAILED ${output}` : output;
  };
  return { ...workspace, lookUp: use(lookUpPackageTool), change: use(changeDependenciesTool) };
}

test("a private npm package is looked up, added and upgraded, and a failure changes nothing", async () => {
  const [own, general] = await Promise.all([npmRegistry(), serve(() => ({}))]);
  const lock = { lockfileVersion: 3, packages: {} };
  const files = {
    "package.json": '{"workspaces":["app","guarded"],"dependencies":{"guarded":"^1.0.0"}}',
    "package-lock.json": JSON.stringify(lock),
    "app/package.json": '{\r\n\t"name": "app"\r\n}\r\n',
    "test/fixtures/package.json": '{"dependencies":{"absent":"1"}}',
    "guarded/package.json": '{"name":"guarded","version":"1.0.0"}',
  };
  const registries = [
    { kind: "npm", scope: "@acme", url: `${own.url}/`, password },
    { kind: "npm", url: `${general.url}/`, password: "other" },
  ];
  const settings = { setup: "npm install", protected: ["guarded/**"] };
  const { lookUp, change, out, changed, snapshot } = await open(files, settings, { registries, claims: ["src"] });
  const name = "@acme/answer";

  expect(await change({ add: [{ name, version: "1" }], manifest: "app", dev: true })).toMatch(
    /Changed app\/package.json, package-lock.json.\n.*lists 1.0.0.$/,
  );
  const newest = await lookUp({ name });
  expect(newest).toMatch(
    /^@acme\/answer is declared as \^1.0.0 in app\/package.json devDependencies; installed at 1.0.0/,
  );
  expect(newest).toMatch(
    /answer 2.0.0, from.*Needs: node >=18\nTags: latest 2.0.0, next .*1.0.0 \(deprecated: Use 2.\)/s,
  );
  expect(newest).toMatch(/\nAbout <\\\/package> x+\n<\/package>\n\[The README has .* offset 6000.\]$/);
  expect(await lookUp({ name, offset: 6000 })).toMatch(/x The end.\n<\/package>$/);
  expect(await lookUp({ name, version: "next", show: "changelog" })).toMatch(
    /Peer dependencies: react \^19.*drops callbacks/s,
  );
  expect(await lookUp({ name, version: "7" })).toMatch(/^FAILED .* has no version 7/);

  expect(await change({ add: [{ name }] })).toContain("^2.0.0 in app/package.json devDependencies; installed at 2.0.0");
  expect(await out("cat app/package.json")).toMatch(/^{\r\n\t"name": "app",\r\n\t"devDependencies"/);
  const before = await snapshot();
  const failed = await change({ remove: [name], add: [{ name: "@acme/absent" }] });
  expect(failed).toMatch(/^FAILED .*404.*as they were/s);
  for (const [input, reason] of [
    [{ add: [{ name }], manifest: "guarded/package.json" }, "is protected"],
    [{ add: [{ name: "a; touch b" }] }, "is not the name of a package"],
    [{ add: [{ name: "--global" }] }, "is not the name of a package"],
    [{ remove: ["absent"] }, "does not declare absent"],
    [{ add: [{ name }], manifest: "nowhere" }, "has no manifest"],
  ])
    expect(await change(input)).toMatch(new RegExp(`^FAILED .*${reason}`));
  expect([await snapshot(), await changed()]).toEqual([before, ["app/package.json", "package-lock.json"]]);
  expect(await out(`node -p 'require("${name}")'`)).toBe("2.0.0");

  expect(await lookUp({ name: "@acme/absent" })).toMatch(/^FAILED There is no package/);
  expect(await lookUp({ name: "guarded" })).toMatch(/^FAILED No registry was asked.*own package/);
  expect(general.asked.filter((url) => /acme|guarded/.test(url))).toEqual([]);
  expect(await out(`env; grep -rs ${password} ~ /tmp /workspace || true`)).not.toContain(password);
});

test.each(["file:../a", "https://example.com/a.tgz", "../a", "-g", "1\n2", "$(id)"])("%j is no version", (version) => {
  expect(changeDependenciesTool.schema.safeParse({ add: [{ name: "a", version }] }).success).toBe(false);
});

test("each kind of registry is read, and a public one is not told a private name", async () => {
  const link = (file, more = "") => `<a href="../../${file}#sha256=0" ${more}>${file}</a>`;
  const metadata = "Summary: Money.\nRequires-Dist: six\n\nHow to count.";
  const own = await serve(
    async () => ({
      "/simple/acme-money/": [
        link("acme_money-1.10-py3-none-any.whl", 'data-requires-python="&gt;=3.9"'),
        link("acme-money-1.10.tar.gz", 'data-requires-python="&gt;=3.9"'),
        link("acme-money-1.9.tar.gz"),
        link("acme-money-1.11.tar.gz", "data-yanked"),
        link("acme-money-2.0rc1.tar.gz"),
      ].join(""),
      "/acme_money-1.10-py3-none-any.whl": zip({ "acme_money-1.10.dist-info/METADATA": metadata }),
      "/acme-money-1.10.tar.gz": await tarball({ "PKG-INFO": metadata, "docs/changes.rst": "Cents are gone." }),
      "/simple/acme-down/": 503,
    }),
    true,
  );
  const general = await serve(async (url) => ({
    "/simple/six/": link("six-1.0.tar.gz"),
    "/cargo/config.json": JSON.stringify({ dl: `${url}/crates` }),
    "/cargo/3/l/log":
      '{"name":"log","vers":"0.4.0","rust_version":"1.60"}\n{"name":"log","vers":"0.4.1","yanked":true}\n',
    "/crates/log/0.4.0/download": await tarball({ "README.md": "Logs." }),
    "/go/example.com/!big/@v/list": "v1.10.0\nv1.9.0\n",
    "/go/example.com/!big/@v/v1.10.0.zip": zip({
      "example.com/Big@v1.10.0/go.mod": "// Deprecated: use Small.\nmodule example.com/Big\n\ngo 1.22\n",
      "example.com/Big@v1.10.0/README.md": "Big.",
    }),
    "/maven/org/lib/core/maven-metadata.xml": "<versions><version>1.0</version><version>2.0-M1</version></versions>",
    "/maven/org/lib/core/1.0/core-1.0.pom": "<project><maven.compiler.release>17</maven.compiler.release></project>",
  }));
  const home = tempDir();
  await writeFiles(home, {
    "config.toml": `[source.crates-io]\nreplace-with = "m"\n[source.m]\nregistry = "sparse+${general.url}/cargo/"\n`,
    ".m2/settings.xml": `<mirror><mirrorOf>*</mirrorOf><url>${general.url}/maven</url></mirror>`,
  });
  const files = {
    "requirements.txt": "Acme_Money==1.9\n",
    "go.mod": "module m\n",
    ".npmrc": "registry=http://127.0.0.1:1",
  };
  const registries = [{ kind: "pypi", url: `${own.url}/simple/`, password }];
  const { lookUp } = await open(files, {}, { registries });
  const mirrors = { PIP_INDEX_URL: `${general.url}/simple`, GOPROXY: `${general.url}/go`, GOPRIVATE: "*.acme.test" };
  for (const each of Object.entries({ ...mirrors, HOME: home, CARGO_HOME: home })) vi.stubEnv(...each);

  for (const [query, answer] of [
    [{ name: "acme.money" }, /==1.9 in requirements.txt.*money 1.10,.*Dependencies: six.*Python >=3.9.*How to count/s],
    [{ name: "acme-money", show: "changelog" }, /Cents are gone/],
    [{ name: "acme-money", show: "versions" }, /\n2.0rc1\n1.11 \(yanked\)\n1.10 \(Python >=3.9\)\n1.9\n/],
    [{ name: "acme-down", registry: "pypi" }, /^FAILED .* answered with status 503/],
    [{ name: "six", registry: "pypi" }, /six 1.0, .*Its files could not be read: .*404/s],
    [{ name: "six" }, /^FAILED Say which registry has six: npm, pypi, go/],
    [{ name: "six", registry: "npm" }, /^FAILED .* does not allow 127.0.0.1:1\./],
    [{ name: "log", registry: "crates" }, /log 0.4.0,.*Needs: Rust 1.60.*Logs\./s],
    [{ name: "example.com/Big" }, /Big v1.10.0,.*Needs: Go 1.22\nDeprecated: use Small\..*Big\./s],
    [{ name: "git.acme.test/acme-go", registry: "go" }, /^FAILED No registry was asked/],
    [{ name: "example.com/../x", registry: "go" }, /^FAILED .* is not the name of a package/],
    [{ name: "org.lib:core", registry: "maven" }, /core 1.0,.*Needs: Java 17.*No README/s],
  ])
    expect(await lookUp(query)).toMatch(answer);
  expect(general.asked.filter((url) => url.includes("acme"))).toEqual([]);
});
