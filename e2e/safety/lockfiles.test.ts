import { expect, test } from "vitest";
import { byAttempt, byIssue, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { useFactory } from "../support/factory";
import { commitFiles } from "../support/git-fixture";
import { NODE_SETTINGS, nodeRepo } from "../support/node-project";

const factory = useFactory();
const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

/** Like a package manager, it keeps the versions that are locked and locks what is new. It needs no registry. */
const INSTALL = `
const { packages } = require("./package-lock.json");
const wanted = Object.keys(require("./package.json").dependencies).map((name) => "node_modules/" + name).sort();
const locked = Object.fromEntries(wanted.map((path) => [path, packages[path] ?? { version: "1.0.0" }]));
require("fs").writeFileSync("package-lock.json", JSON.stringify({ packages: locked }, null, 2) + "\\n");
`;

function locking(versions) {
  const packages = Object.entries(versions).map(([name, version]) => [`node_modules/${name}`, { version }]);
  return { "package-lock.json": json({ packages: Object.fromEntries(packages) }) };
}

function depending(versions) {
  const dependencies = Object.fromEntries(Object.keys(versions).map((name) => [name, "*"]));
  return { "package.json": json({ dependencies }), ...locking(versions) };
}

const START = { left: "1.0.0", ms: "1.0.0" };
const project = () =>
  nodeRepo({
    "millwright.yml": `setup: node install.js\n${NODE_SETTINGS}`,
    "install.js": INSTALL,
    ...depending(START),
  });
const chore = (key, claims) => ({ key, kind: "chore", claims });

async function versionsOf(run) {
  const { packages } = JSON.parse(await run.show("package-lock.json"));
  return Object.entries(packages).map(([path, { version }]) => `${path.slice("node_modules/".length)}@${version}`);
}

test("bumps in the lockfile alone, by the default branch and by an issue, survive beside a new dependency", async () => {
  const repo = await project();
  const add = async () => {
    await commitFiles(repo, locking({ ...START, ms: "1.0.1" }));
    return writeAndSubmit(depending({ ...START, next: "2.0.0" }));
  };
  const run = await factory.run({
    repo,
    roles: {
      planner: submitPlan([chore("add", ["package.json"]), chore("bump", ["package-lock.json"])]),
      coder: byIssue({ add, bump: writeAndSubmit(locking({ ...START, left: "1.5.0" })) }),
    },
  });
  expect(await versionsOf(run)).toEqual(["left@1.5.0", "ms@1.0.1", "next@2.0.0"]);
  expect(run.outcome).toMatchObject({ status: "ready", issues: [{ attempts: 1 }, { attempts: 1 }] });
});

test("two versions of one package are a conflict for a coder, who may not undo the other bumps", async () => {
  const repo = await project();
  const bump = async () => {
    await commitFiles(repo, locking({ left: "1.0.1", ms: "1.0.1" }));
    return writeAndSubmit(locking({ ...START, ms: "1.2.0" }));
  };
  const settle = byAttempt(
    writeAndSubmit(locking({ ...START, ms: "1.2.0" })),
    writeAndSubmit(locking({ left: "1.0.1", ms: "1.2.0" })),
  );
  const run = await factory.run({
    repo,
    roles: {
      planner: submitPlan([chore("bump", ["package-lock.json"])]),
      coder: (request) => (request.issue === "bump" ? bump() : settle(request)),
    },
  });
  expect(await versionsOf(run)).toEqual(["left@1.0.1", "ms@1.2.0"]);
  expect(run.requests("coder").at(-1).prompt).toContain("left@1.0.1");
});

test("an issue whose bump conflicts with another issue's goes back, and may not undo that one's other bumps", async () => {
  const stale = writeAndSubmit(locking({ ...START, ms: "1.2.0" }));
  const started = factory.start({
    repo: await project(),
    roles: {
      planner: submitPlan([chore("all", ["package-lock.json"]), chore("one", ["package-lock.json"])]),
      coder: byIssue({
        all: writeAndSubmit(locking({ left: "1.0.1", ms: "1.0.1" })),
        one: async (request) => {
          await (await started).until(({ issues }) => issues.all.status === "merged");
          return byAttempt(stale, stale, writeAndSubmit(locking({ left: "1.0.1", ms: "1.2.0" })))(request);
        },
      }),
    },
  });
  const run = await started;
  await run.settled();
  expect(await versionsOf(run)).toEqual(["left@1.0.1", "ms@1.2.0"]);
  const { attempts } = (await run.state()).issues.one;
  expect(attempts.map(({ failure }) => failure?.cause)).toEqual(["conflict", "contract", undefined]);
});
