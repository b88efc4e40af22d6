import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { tempDir, writeFiles } from "./git-fixture";
import { serveDuringTest } from "./sandbox-fixture";

/** pnpm packages beside a Python service. Its test needs Postgres, generated code, a secret and a private package. */
export const MONOREPO = {
  "package.json": '{ "private": true, "packageManager": "pnpm@10.12.1" }',
  "pnpm-workspace.yaml": "packages: [packages/*]",
  "packages/core/package.json": '{ "name": "core", "dependencies": { "@acme/answer": "1.0.0" } }',
  "packages/core/index.js": 'module.exports = "old";',
  "packages/app/package.json": '{ "name": "app", "dependencies": { "core": "workspace:*", "pg": "8.16.0" } }',
  "packages/app/test.js": `
          const client = new (require("pg").Client)(process.env.DATABASE_URL);
          client.connect()
            .then(() => client.query("create table t as select " + require("core") + " + " + require("./generated") + " as n"))
            .then(() => client.query("select n from t"))
            .then(({ rows }) => console.log(rows[0].n, process.env.TOKEN))
            .finally(() => client.end());`,
  "service/requirements.txt": "six==1.16.0",
};

export const MONOREPO_SETTINGS = {
  setup: "pnpm install && pip install -r service/requirements.txt",
  prepare: "echo 'module.exports = 1' >packages/app/generated.js",
  services: ["postgres"],
};

/** An npm registry with one package, which answers only to the password. */
export async function startRegistry({ username, password }: { username: string; password: string }): Promise<string> {
  const folder = tempDir();
  const manifest = { name: "@acme/answer", version: "1.0.0" };
  await writeFiles(folder, {
    "package/package.json": JSON.stringify(manifest),
    "package/index.js": "module.exports = 42",
  });
  const tarball = execFileSync("tar", ["-cz", "-C", folder, "package"]);
  const host = await serveDuringTest(({ url, headers }, response) => {
    if (headers.authorization !== `Basic ${btoa(`${username}:${password}`)}`) return response.writeHead(401).end();
    const dist = { tarball: `http://${host}/answer.tgz`, shasum: createHash("sha1").update(tarball).digest("hex") };
    const versions = { "1.0.0": { ...manifest, dist } };
    response.end(
      url?.endsWith(".tgz") ? tarball : JSON.stringify({ ...manifest, "dist-tags": { latest: "1.0.0" }, versions }),
    );
  });
  return `http://${host}/`;
}
