import { execFileSync } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { call, steps, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { pool } from "@/server/platform/db/pool";
import { api, useFactory } from "../support/factory";
import { makeRepo, tempDir, writeFiles } from "../support/git-fixture";
import { startGitea } from "../support/gitea";
import { MONOREPO, MONOREPO_SETTINGS } from "../support/monorepo";
import { moduleFiles, moduleIssue } from "../support/node-project";
import { startPodman } from "../support/podman";

const factory = useFactory();
const SECRET = `test-only-${randomUUID()}`;
let packages: string;
let password: string;

/** A real Gitea, whose private organisation holds an npm package and a wheel. */
beforeAll(async () => {
  const gitea = await startGitea();
  await gitea.api("admin", "POST /orgs", { username: "acme", visibility: "private" });
  password = (await gitea.api("admin", "POST /users/admin/tokens", { name: "ci", scopes: ["write:package"] })).sha1;
  packages = `${gitea.url}/api/packages/acme`;
  const cwd = tempDir();
  await writeFiles(cwd, {
    "package.json": '{ "name": "@acme/answer", "version": "1.0.0", "files": ["index.js"] }',
    "index.js": "module.exports = 42",
    ".npmrc": `${packages.replace("http:", "")}/npm/:_authToken=${password}`,
    "acme_private_seven.py": "SEVEN = 7",
    "acme_private_seven-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: acme-private-seven\nVersion: 1.0\n",
    "acme_private_seven-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "acme_private_seven-1.0.dist-info/RECORD": "",
  });
  execFileSync("npm", ["publish", `--registry=${packages}/npm/`], { cwd, stdio: "pipe" });
  execFileSync("python3", "-m zipfile -c wheel acme_private_seven.py acme_private_seven-1.0.dist-info".split(" "), {
    cwd,
  });
  const wheel = readFileSync(join(cwd, "wheel"));
  const body = new FormData();
  body.set("content", new Blob([wheel]), "acme_private_seven-1.0-py3-none-any.whl");
  body.set("name", "acme-private-seven");
  body.set("version", "1.0");
  body.set("sha256_digest", createHash("sha256").update(wheel).digest("hex"));
  const headers = { authorization: `Bearer ${password}` };
  expect((await fetch(`${packages}/pypi`, { method: "POST", headers, body })).status).toBe(201);
  for (const path of ["npm/@acme%2fanswer", "pypi/simple/acme-private-seven"])
    expect((await fetch(`${packages}/${path}`)).status).toBe(401);
  return () => gitea.stop();
});

const FILES = {
  ...MONOREPO,
  "millwright.yml": JSON.stringify({
    ...MONOREPO_SETTINGS,
    services: ["postgres", { name: "service", run: "python service/app.py", port: 8000 }],
    gates: [{ name: "test", run: "node --test --test-reporter=tap", report: "tap" }],
  }),
  "packages/core/index.js": 'module.exports = require("@acme/answer");',
  "packages/app/test.js": `
    const assert = require("node:assert");
    require("node:test")("all the parts add up", async (t) => {
      const client = new (require("pg").Client)(process.env.DATABASE_URL);
      await client.connect();
      t.after(() => client.end());
      const seven = await (await fetch(process.env.SERVICE_URL)).json();
      const { rows } = await client.query("select $1::int + $2::int + $3::int as n", [require("core"), require("./generated"), seven]);
      assert.equal(rows[0].n, 50);
      console.log(process.env.TOKEN);
      assert.equal(process.env.TOKEN.length, ${SECRET.length});
    });`,
  "service/requirements.txt": "acme-private-seven==1.0",
  "service/app.py": [
    "from wsgiref.simple_server import make_server",
    "from acme_private_seven import SEVEN",
    "def app(environ, start):",
    "    start('200 OK', [])",
    "    return [str(SEVEN).encode()]",
    "make_server('127.0.0.1', 8000, app).serve_forever()",
  ].join("\n"),
};

/** Every row of every table, with blobs as text. */
async function wholeDatabase() {
  const tables = await pool().query(
    "SELECT schemaname s, tablename t FROM pg_tables WHERE schemaname !~ '^(pg_|information_)'",
  );
  const rows = await Promise.all(tables.rows.map(({ s, t }) => pool().query(`SELECT * FROM "${s}"."${t}"`)));
  const values = rows.flatMap((each) => each.rows).flatMap(Object.values);
  return values.map((value) => (Buffer.isBuffer(value) ? value.toString() : JSON.stringify(value))).join("\n");
}

// The conformance tests build the same repository in a container. `npm run check:slow` has the whole run there.
test.each(process.env.SLOW_TESTS ? ["bubblewrap", "container"] : ["bubblewrap"])(
  "a monorepo's brief reaches ready under %s",
  { timeout: 600_000 },
  async (driver) => {
    const engine = driver === "container" ? await startPodman() : undefined;
    for (const [name, value] of Object.entries({ MILLWRIGHT_SANDBOX: driver, ...engine?.env })) vi.stubEnv(name, value);
    onTestFinished(async () => {
      await engine?.stop();
      vi.unstubAllEnvs();
    });
    const repo = await makeRepo(FILES);
    const { projectId } = await api.projects.add({ origin: repo });
    await api.environments.setSecret({ projectId, name: "TOKEN", value: SECRET });
    for (const registry of [
      { kind: "npm", scope: "acme", url: `${packages}/npm`, username: "admin" },
      { kind: "pypi", url: `${packages}/pypi/simple`, username: "admin" },
    ])
      await api.environments.setRegistry({ projectId, registry, password });

    // Half of the password, so that the search neither finds itself nor is redacted.
    const hidden = [password.slice(0, 20), btoa(`admin:${password}`).slice(8, 32)].map((text) =>
      text.replace(/./, "[$&]"),
    );
    const search = `grep -rls -e '${hidden.join("' -e '")}' ~ /workspace /tmp /proc/[0-9]*/environ | wc -l`;
    const coder = steps(
      call("bash", { command: `echo "found in $(${search}) files"; test -e /usr/bin/dpkg; echo "image: $?"` }),
      writeAndSubmit(moduleFiles("a")),
    );
    const run = await factory.run({ repo, roles: { planner: submitPlan([moduleIssue("a")]), coder } });

    expect(run.outcome).toMatchObject({ status: "ready", issues: [{ status: "merged", attempts: 1 }] });
    const { alreadyRed, problems } = (await run.state()).baseline;
    expect({ alreadyRed, problems }).toEqual({ alreadyRed: {}, problems: [] });
    const sent = JSON.stringify(run.requests());
    expect(sent).toContain("found in 0 files");
    // The test image lacks the host's dpkg.
    expect(sent).toContain(driver === "container" ? "image: 1" : "image: 0");
    const stored = await wholeDatabase();
    expect(stored).toContain("all the parts add up");
    for (const secret of [password, SECRET]) expect((sent + stored).includes(secret)).toBe(false);
  },
);
