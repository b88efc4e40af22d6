import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { commitFiles, git, tempDir } from "@/e2e/support/git-fixture";
import { MONOREPO, MONOREPO_SETTINGS, startRegistry } from "@/e2e/support/monorepo";
import { startPodman } from "@/e2e/support/podman";
import { countProcesses, makeProject, serveDuringTest } from "@/e2e/support/sandbox-fixture";
import { checkSandbox } from "./check-sandbox";
import { sweepSandboxes } from "./store/sweep";

describe.each(["bubblewrap", "container"])("%s", (driver) => {
  const home = tempDir();
  const live = () => readdirSync(join(home, "sandboxes/live"));
  let engine: Awaited<ReturnType<typeof startPodman>> | undefined;

  beforeAll(async () => {
    chmodSync(home, 0o700);
    engine = driver === "container" ? await startPodman() : undefined;
    const env = { MILLWRIGHT_HOME: home, MILLWRIGHT_SANDBOX: driver, WORKER_TOKEN: "worker-token", ...engine?.env };
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  });

  afterAll(async () => {
    try {
      await vi.waitFor(() => expect(live()).toEqual([]), 30_000);
      if (engine) expect(engine.podman("ps", "-aq") + engine.podman("volume", "ls", "-q")).toBe("");
    } finally {
      await engine?.stop();
      vi.unstubAllEnvs();
    }
  });

  test("is the driver that the check names", async () => {
    expect(await checkSandbox()).toMatchObject({ driver });
  });

  test("runs commands and moves files", async () => {
    const project = await makeProject({ "run.sh": { executable: "true" }, "sub/a.txt": "a" }, { env: { TZ: "UTC" } });
    const workspace = await project.open();

    expect(await workspace.run("echo 1; echo 2 >&2; echo 3; exit 7")).toEqual({
      exitCode: 7,
      output: "1\n2\n3\n",
      stoppedBy: null,
    });
    const streams = { stdout: "", stderr: "" };
    await workspace.exec({
      command: 'echo "$PWD $TZ $EXTRA" >&2; cat',
      cwd: "sub",
      env: { EXTRA: "a=b c" },
      stdin: "é".repeat(300_000),
      timeoutMs: 60_000,
      onOutput: (chunk, stream) => (streams[stream] += chunk),
    });
    expect(streams).toEqual({ stdout: "é".repeat(300_000), stderr: "/workspace/sub UTC a=b c\n" });
    expect(await workspace.out(`echo ${"x".repeat(200_000)} | wc -c`)).toBe("200001");

    await workspace.out("mkfifo /tmp/pipe");
    const [heard] = await Promise.all([workspace.out("cat /tmp/pipe"), workspace.out("echo together >/tmp/pipe")]);
    expect(heard).toBe("together");

    const bytes = Buffer.from(Array.from({ length: 700_000 }, (_, index) => index % 251));
    await workspace.writeFile("new/deep/é b.bin", bytes);
    expect((await workspace.readFile("new/deep/é b.bin", 1e6)).equals(bytes)).toBe(true);
    await workspace.writeFile("run.sh", "echo kept");
    expect(await workspace.out("./run.sh")).toBe("kept");
    await expect(workspace.readFile("gone", 10)).rejects.toThrow("gone does not exist.");
    await expect(workspace.readFile("sub", 10)).rejects.toThrow("sub is a folder.");
    await expect(workspace.readFile("/tmp/pipe", 10)).rejects.toThrow("is not a regular file.");
    await expect(workspace.readFile("run.sh", 3)).rejects.toThrow("has 9 bytes, over the limit of 3.");
    await expect(workspace.writeFile("/usr/x", "")).rejects.toThrow("cannot be written");

    await workspace.close();
    await expect(workspace.run("true")).rejects.toThrow("The workspace is closed.");
  });

  test("shows nothing of the host, and no history unless it is asked for", async () => {
    const outside = join(tempDir(), "key");
    writeFileSync(outside, "host secret");
    let requests = 0;
    const host = await serveDuringTest((_, response) => response.end(String(++requests)));
    const project = await makeProject({ link: { symlink: outside }, "a.txt": "old" });
    const workspace = await project.open({ commit: await project.commit({ "a.txt": "new" }, "A coder's words") });

    expect(await workspace.out("id -u")).not.toBe("0");
    expect(await workspace.out("grep CapEff /proc/self/status")).toMatch(/\s0+$/);
    expect(await workspace.out("env")).not.toContain("worker-token");
    for (const path of [home, outside, project.origin, "/etc/shadow", `${process.env.HOME}/.npmrc`]) {
      expect((await workspace.run(`test -e ${path}`)).exitCode, path).toBe(1);
    }
    await expect(workspace.readFile("link", 100)).rejects.toThrow("does not exist");
    await workspace.writeFile("link", "changed").catch(() => {});
    expect(readFileSync(outside, "utf8")).toBe("host secret");
    for (const path of ["/usr/x", "/etc/x", "/x"]) {
      expect((await workspace.run(`touch ${path}`)).exitCode, path).toBe(1);
    }
    expect((await workspace.run(`: </dev/tcp/${host.replace(":", "/")}`)).exitCode).toBe(1);
    expect(requests).toBe(0);

    await workspace.writeFile("a.txt", "newer");
    expect(await workspace.out("git log --all --format=%s; git status --short")).toBe("Checkout\n M a.txt");
  });

  test("has the target branch's history and tags, and nothing of other branches or of the run's messages", async () => {
    const project = await makeProject({ "a.txt": "one\n", "b.txt": "b\n" });
    const { origin } = project;
    await git(origin, "tag", "-a", "v1.0", "-m", "The first release");
    const target = await project.commit({ "a.txt": "one\ntwo\n" }, "Add two");
    await git(origin, "checkout", "-qb", "other");
    await commitFiles(origin, { "other.txt": "MARKER" }, "MARKER of another branch");
    await git(origin, "tag", "-a", "v2.0", "-m", "MARKER of its tag");
    await project.repository.fetch("other");
    await git(origin, "checkout", "-q", "-");
    const base = await project.commit({ "b.txt": "built on\n" }, "MARKER of a dependency");
    await project.commit({ "a.txt": "MARKER of a first attempt" });
    const commit = await project.commit({ "a.txt": "one\ntwo\nthree\n", "new.txt": "new" }, "MARKER of the coder");
    const history = { branch: "trunk", tips: [target], tagsAsOf: 0, base };
    const [reviewer, coder] = await Promise.all([
      project.open({ commit, history }),
      project.open({ commit, history: { ...history, isUncommitted: true } }),
    ]);

    expect(await reviewer.out("git log -3 --format=%s; git status --short; git describe target --abbrev=0")).toBe(
      "The change\nEarlier work of this run\nAdd two\nv1.0",
    );
    expect(await reviewer.out("git blame -sl -L2,2 a.txt")).toContain(target);
    expect(
      await reviewer.out("git diff --name-only base; echo; git diff --name-only trunk origin/trunk; git tag"),
    ).toBe("a.txt\nnew.txt\n\nv1.0");
    expect(await reviewer.out("git diff --name-only target")).toBe("a.txt\nb.txt\nnew.txt");
    expect(await reviewer.out("git cat-file --batch-all-objects --batch")).not.toContain("MARKER");

    expect(await coder.out("git status --short")).toBe("M a.txt\n?? new.txt");
    expect(await coder.out("git stash -qu; cat a.txt; ls; git stash pop -q")).toBe("one\ntwo\na.txt\nb.txt");
    expect(await coder.changed()).toEqual([]);
    await coder.out(
      "git checkout -q -- a.txt; git add -A; git commit -qm Mine; git gc -q; git fsck; echo later >b.txt",
    );
    expect(await coder.changed()).toEqual(["a.txt", "b.txt"]);
  });

  test("lets nothing in its .git affect the host, a snapshot or a reviewer", async () => {
    const project = await makeProject({ "a.txt": "a\n" });
    const history = { branch: "main", tips: [project.base], tagsAsOf: 0, base: project.base };
    const coder = await project.open({ history: { ...history, isUncommitted: true } });
    const onHost = join(tempDir(), "ran");
    const [script, settings] = [
      `echo MARKER >>/tmp/ran; touch ${onHost}; cat`,
      "core.fsmonitor filter.f.clean diff.external",
    ];
    await coder.out(`
      echo mine >a.txt; echo new >new.txt
      git commit -qam 'MARKER message'; git notes add -m MARKER; git tag MARKER; git branch -f main; git replace HEAD^ HEAD
      for hook in pre-commit post-checkout post-index-change reference-transaction; do
        printf '#!/bin/sh\n%s\n' '${script}' >.git/hooks/$hook; chmod +x .git/hooks/$hook
      done
      for key in ${settings}; do git config $key '${script}'; git config --global $key '${script}'; done
      echo '* filter=f' >.git/info/attributes; echo new.txt >>.git/info/exclude
      for file in $(find /millwright/history -type f); do chmod u+w $file; echo MARKER >$file; done 2>/dev/null; true`);

    const tree = await coder.snapshot();
    expect(await coder.changed()).toEqual(["a.txt", "new.txt"]);
    expect((await coder.run("test -e /tmp/ran")).exitCode).toBe(1);
    await coder.run("rm -rf .git");
    expect(await coder.snapshot()).toBe(tree);

    const commit = await project.repository.commit({ tree, parents: [project.base], message: "MARKER", at: 0 });
    const reviewer = await project.open({ commit, history });
    const seen = await reviewer.out(
      "git log --all -p; git commit -q --allow-empty -m Mine; git config -l; git for-each-ref; ls .git/hooks /tmp",
    );
    expect(seen).toContain("+mine");
    expect(seen).not.toMatch(/MARKER|pre-commit|\bran\b/);
    expect(await reviewer.out("git rev-parse main")).toBe(project.base);
    expect(await git(project.repository.gitDir, "cat-file", "--batch-all-objects", "--batch")).not.toContain(
      "MARKER message",
    );
    expect(existsSync(onHost)).toBe(false);
  });

  test("snapshots exactly what a commit would hold", async () => {
    const project = await makeProject({
      "kept.log": "tracked",
      "crlf.txt": "a\r\nb\r\n",
      "dé jà/vu.bin": Buffer.from([0, 255, 1]),
      link: { symlink: "crlf.txt" },
      "run.sh": "true",
      "old/file": "x",
      swap: "file",
      same: "aaa",
    });
    mkdirSync(join(project.origin, "module"));
    await git(project.origin, "update-index", "--add", "--cacheinfo", `160000,${project.base},module`);
    const commit = await project.commit({
      ".gitignore": "*.log\n",
      ".gitattributes": "*.bat text eol=crlf\n* filter=absent\n",
      "go.bat": "a\n",
      "old/file": null,
      swap: null,
      "swap/inner": "folder now",
    });
    const workspace = await project.open({ commit });
    expect(await workspace.snapshot()).toBe(await project.repository.treeOf(commit));
    expect(await workspace.out("test ! -e old && test -d module && cat swap/inner && wc -c <go.bat")).toBe(
      "folder now3",
    );

    await workspace.out(`
      printf bbb >same; echo more >>kept.log; echo x >new.log; chmod +x run.sh; mv 'dé jà' 'ça va'; ln -s run.sh alias
      mkdir -p node_modules/x a/__pycache__ target src/target x.egg-info .venv
      touch {node_modules/x,a/__pycache__,target,src/target,x.egg-info,.venv}/f`);
    expect(await workspace.changed()).toEqual([
      "alias",
      "dé jà/vu.bin",
      "kept.log",
      "run.sh",
      "same",
      "src/target/f",
      "ça va/vu.bin",
    ]);
    const tree = await workspace.snapshot();
    const show = (...args) => git(project.repository.gitDir, ...args);
    expect(await show("ls-tree", "--format=%(objectmode)", tree, "alias", "module", "run.sh")).toBe(
      "120000\n160000\n100755",
    );
    expect(await show("show", `${tree}:kept.log`)).toBe("trackedmore");

    await workspace.out("rm kept.log");
    await workspace.snapshot();
    await workspace.out("printf tracked >kept.log");
    expect(await workspace.changed()).not.toContain("kept.log");
  });

  test("ends a command's whole tree on a time-out or an abort, and everything on close", async () => {
    const workspace = await (await makeProject({ a: "" })).open();
    const [daemon, background] = [randomUUID(), randomUUID()];
    await workspace.out(`(exec -a ${background} sleep 999) &`);
    const command = `(setsid bash -c 'trap "" TERM; echo up; exec -a ${daemon} sleep 999' &); sleep 999`;

    expect(await workspace.exec({ command, timeoutMs: 500 })).toMatchObject({
      exitCode: 137,
      stoppedBy: "The command was stopped at its time limit of 0.5 s.",
    });
    const controller = new AbortController();
    const onOutput = () => controller.abort(new Error("cancelled"));
    await expect(workspace.exec({ command, timeoutMs: 60_000, signal: controller.signal, onOutput })).rejects.toThrow(
      "cancelled",
    );
    await vi.waitFor(() => expect(countProcesses(daemon)).toBe(0), 10_000);

    await workspace.run("kill -9 1 $PPID");
    expect(await workspace.out("echo alive")).toBe("alive");
    expect(countProcesses(background)).toBe(1);
    await workspace.close();
    expect(countProcesses(background)).toBe(0);
  });

  test("leaves nothing of a killed worker", async () => {
    const project = await makeProject({ a: "" });
    const name = randomUUID();
    const worker = project.runInAnotherWorker(`exec -a ${name} sleep 999`);
    const itsFolders = () => live().filter((folder) => folder.includes(`-${worker.pid}-`));
    try {
      await vi.waitUntil(() => countProcesses(name) === 1 || worker.exitCode !== null, 60_000);
      expect(worker.exitCode).toBeNull();
      await sweepSandboxes();
      expect(itsFolders()).not.toEqual([]);
    } finally {
      worker.kill("SIGKILL");
    }
    await once(worker, "exit");
    await vi.waitFor(() => expect(countProcesses(name)).toBe(0), 20_000);
    expect(itsFolders()).not.toEqual([]);
    await sweepSandboxes();
    expect(itsFolders()).toEqual([]);
  });

  test("stops a command that forks, allocates, prints or writes without end, and spares its neighbour", async () => {
    const limits = { processes: 32, memoryMb: 128, outputMb: 16, diskMb: 32 };
    const workspace = await (await makeProject({ a: "" }, { sandbox: limits })).open();
    await workspace.out("mkfifo /tmp/go");
    const neighbour = workspace.out("cat /tmp/go");
    const stoppedBy = async (command) => (await workspace.run(command)).stoppedBy;

    expect(await stoppedBy("bomb() { bomb | bomb & sleep 99; }; bomb")).toContain("limit of 32 processes");
    expect(await stoppedBy(`perl -e 'push @all, "x" x 1e6 and select undef, undef, undef, 0.002 while 1'`)).toContain(
      "memory limit of 128 MB",
    );
    const printed = await workspace.run("yes");
    expect([printed.stoppedBy, printed.output.length]).toEqual([
      expect.stringContaining("output limit of 16 MB"),
      2 ** 20,
    ]);
    expect(await stoppedBy("cat /dev/zero >big; code=$?; rm big; exit $code")).toContain("disk limit of 32 MB");
    expect(await stoppedBy("while sleep 0.02; do ((++n)); head -c 4000000 /dev/zero >/tmp/$n; done")).toContain(
      "disk limit of 32 MB",
    );

    await workspace.out("rm /tmp/[0-9]*; echo finished >/tmp/go");
    expect(await neighbour).toBe("finished");
  });

  test("prepares a read-only workspace, with references, services and secrets", async () => {
    const library = await makeProject({ "lib.txt": "reference" });
    const server = "require('http').createServer((_, r) => r.end(require('fs').readFileSync('made'))).listen(4000)";
    const services = [{ name: "web-api", run: "node server.js", port: 4000 }];
    const project = await makeProject({ "server.js": server }, { prepare: "printf generated >made", services });
    const workspace = await project.open({
      access: "read-only",
      references: [{ name: "library", repository: library.repository, commit: library.base }],
      secrets: { API_KEY: "hunter2-hunter2" },
    });

    expect(workspace.setupFailure).toBeNull();
    expect(await workspace.out("cat /reference/library/lib.txt; touch /tmp/x")).toBe("reference");
    for (const path of ["x", "made", "/reference/library/lib.txt"]) {
      expect((await workspace.run(`touch ${path}`)).output).toContain("Read-only");
    }
    expect(await workspace.out("echo $API_KEY $(printf $API_KEY | wc -c) $WEB_API_URL")).toBe(
      "hunter2-hunter2 15 http://127.0.0.1:4000",
    );

    const connection = await workspace.connect(4000);
    connection.write("GET / HTTP/1.0\r\n\r\n");
    expect(await text(connection)).toMatch(/200 OK.*generated$/s);
    await expect(workspace.connect(4001)).rejects.toThrow("Nothing listens on port 4001");

    const { url } = await workspace.serve(async (request, response) =>
      response.end(`got ${(await text(request)).length}`),
    );
    const post = `fetch("${url}", { method: "POST", body: "x".repeat(3e6) }).then((r) => r.text()).then(console.log)`;
    expect(await workspace.out(`node -e '${post}'`)).toBe("got 3000000");

    const [input, output] = [new PassThrough(), new PassThrough()];
    input.write("test -t 0 && stty size; exit 5\n");
    expect(await workspace.shell({ input, output, columns: 99, rows: 33 })).toBe(5);
    expect(String(output.read())).toContain("33 99");
  });

  test("installs once, through the gateway, and keeps what it wrote out of snapshots", async () => {
    const requests = [];
    const listen = (name) =>
      serveDuringTest((request, response) => response.end(`${requests.push(`${name} ${request.method}`)}`));
    const [allowed, other] = [await listen("allowed"), await listen("other")];
    const ask = `ask() { exec 3<>/dev/tcp/127.0.0.1/\${HTTP_PROXY##*:}; printf '%s http://%s/ HTTP/1.0\\r\\n\\r\\n' $1 $2 >&3; head -n1 <&3; }`;
    const setup = `${ask}; mkdir -p lib/vendor; { ask GET ${allowed}; ask PUT ${allowed}; ask GET ${other}; } >lib/vendor/answers`;
    const project = await makeProject(
      { "lib/a.txt": "a", stamp: "old" },
      { setup, prepare: "cp lib/a.txt copy; echo new >stamp" },
    );
    const refused = [];
    const options = { allowedHosts: [allowed], onRefusedHost: (host) => refused.push(host) };
    const commit = await project.commit({ "lib/a.txt": "b" });
    const [first, second] = await Promise.all([project.open(options), project.open({ ...options, commit })]);

    expect(await first.out("cut -d' ' -f2 lib/vendor/answers; cat copy; rm -r lib/vendor")).toBe("200\n403\n403\na");
    expect(await second.out("wc -l <lib/vendor/answers; cat copy")).toBe("3\nb");
    expect({ requests, refused }).toEqual({ requests: ["allowed GET"], refused: [other] });
    expect(first.environmentKey).toBe(second.environmentKey);
    expect(await second.changed()).toEqual([]);
    await second.out("echo again >copy; echo mine >stamp");
    expect(await second.changed()).toEqual(["stamp"]);
  });

  // Under bubblewrap, a whole run builds it in e2e/environments/monorepo.test.ts.
  test.runIf(driver === "container")(
    "builds a pnpm monorepo with a private package, generated code, Postgres and a Python service",
    async () => {
      const password = randomUUID();
      const registry = await startRegistry({ username: "ci", password });
      const project = await makeProject(MONOREPO, MONOREPO_SETTINGS);
      let log = "";
      const workspace = await project.open({
        commit: await project.commit({ "packages/core/index.js": 'module.exports = require("@acme/answer");' }),
        registries: [{ kind: "npm", scope: "@acme", url: registry, username: "ci", password }],
        secrets: { TOKEN: "test-only-token" },
        onSetupOutput: (chunk) => (log += chunk),
      });

      expect(workspace.setupFailure).toBeNull();
      expect(await workspace.out("pnpm -C packages/app exec node test.js")).toBe("43 test-only-token");
      expect(await workspace.out("python -c 'import six; print(six.__version__)'")).toBe("1.16.0");
      expect(await workspace.changed()).toEqual([]);
      const encoded = Buffer.from(`ci:${password}`).toString("base64");
      const search = `grep -rlsF -e ${password} -e ${encoded} ~ /workspace /tmp /proc/[0-9]*/environ; true`;
      expect(await workspace.out(search)).toBe("");
      expect(log).toContain("Done in");
      expect(log).not.toContain(password);
    },
  );
});
