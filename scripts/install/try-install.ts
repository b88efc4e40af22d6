import assert from "node:assert/strict";
import { chown, mkdtemp, readFile, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { byRole, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { startScriptedModel } from "@/demo/scripted-model/start-scripted-model";
import { type CliProcess, cleanEnvironment, untilPrinted } from "@/e2e/support/instance";

interface Options {
  /** What `npm install` is given. */
  source: string;
  node: string;
  user: string;
  parent: string;
}

const TEST = `require("node:test")("adds", () => require("node:assert").equal(require("./add")(1, 2), 3));\n`;
const MAKE_PROJECT = `
  git config --global user.name Tester && git config --global user.email tester@example.com
  git config --global safe.directory '*'
  echo 'Add a function that adds two numbers.' > brief.md
  git init -q project && cd project
  echo '{ "scripts": { "test": "node --test" } }' > package.json
  echo 'require("node:test")("runs", () => {});' > first.test.js
  git add . && git commit -qm Begin`;

/** The memory of a process and all below it, with shared pages counted once. */
async function megabytes(pid: number | string): Promise<number> {
  const read = (name: string): Promise<string> => readFile(`/proc/${pid}/${name}`, "utf8").catch(() => "");
  const own = Number((await read("smaps_rollup")).match(/^Pss:\s+(\d+)/m)?.[1] ?? 0) / 1024;
  const children = (await read(`task/${pid}/children`)).split(" ").filter(Boolean);
  return (await Promise.all(children.map(megabytes))).reduce((sum, each) => sum + each, own);
}

/** Installs Millwright in a new home, runs a brief with a scripted model, and serves the dashboard. Returns figures. */
export async function tryInstall({ source, node, user, parent }: Options): Promise<string> {
  const id = async (flag: string): Promise<number> => Number((await execa("id", [flag, user])).stdout);
  const account = { uid: await id("-u"), gid: await id("-g") };
  const home = await mkdtemp(join(parent, "home-"));
  await chown(home, account.uid, account.gid);
  const model = await startScriptedModel(
    byRole({
      planner: submitPlan([{ key: "add", claims: ["add.js", "add.test.js"] }]),
      coder: writeAndSubmit({ "add.js": "module.exports = (a, b) => a + b;\n", "add.test.js": TEST }),
    }),
  );
  const PATH = `${dirname(node)}:/usr/local/bin:/usr/bin:/bin`;
  const env = { ...cleanEnvironment(), ...model.env(), PATH, HOME: home };
  const run = execa({ ...account, cwd: home, env, extendEnv: false, stdin: "ignore" });
  const millwright = join(home, "node_modules", ".bin", "millwright");
  try {
    await run("sh", ["-ec", MAKE_PROJECT]);
    await run("npm", ["install", "--prefix", home, "--no-audit", "--no-fund", source]);
    await run(millwright, ["doctor"]);
    const { stdout } = await run(millwright, ["run", "--repo", "project", "--brief", "brief.md", "--yes", "--json"]);
    const { status, branch } = JSON.parse(stdout);
    assert.equal(status, "ready");
    assert.match((await run("git", ["-C", "project", "show", `${branch}:add.js`])).stdout, /a \+ b/);

    const began = performance.now();
    const child = run(millwright, ["start", "--port", "0"], { reject: false }) as unknown as CliProcess;
    try {
      const [url = "", setupUrl = ""] = (await untilPrinted(child, /Ctrl\+C/)).match(/http:\S+/g) ?? [];
      const page = await (await fetch(setupUrl)).text();
      const seconds = (performance.now() - began) / 1000;
      assert.equal((await fetch(url + page.match(/\/_next\/static\/[^"]+\.js/)?.[0])).status, 200);
      assert.equal((await fetch(`${url}/api/auth/providers`)).status, 200);
      return `first page after ${seconds.toFixed(1)} s, ${Math.round(await megabytes(child.pid ?? 0))} MB`;
    } finally {
      child.kill();
      await child;
    }
  } finally {
    await model.close();
    await rm(home, { recursive: true, force: true });
  }
}
