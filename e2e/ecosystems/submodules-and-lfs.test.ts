import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { repoSettingsSchema } from "@/server/core/settings/repo-settings";
import { openRepository } from "@/workers/git/open-repository";
import { untilDiscarded } from "@/workers/sandbox/with-sandbox";
import { openWorkspace } from "@/workers/sandbox/workspace/open-workspace";
import { findOrInstall } from "../support/find-or-install";
import { commitFiles, type Files, git, makeRepo, tempDir } from "../support/git-fixture";
import { type Gitea, startGitea } from "../support/gitea";
import { startPodman } from "../support/podman";

const INVENTORY = "find . -name .git -prune -o -name made -o -type f -print0 | LC_ALL=C sort -z | xargs -0 sha256sum";

describe.runIf(process.env.ALL_ECOSYSTEMS)("with a real LFS client and servers", () => {
  let own: Gitea;
  let other: Gitea;
  let token: string;
  let app: string;
  let clone: string;
  const { PATH } = process.env;

  /** Pushes a repository whose .bin files are in LFS, and returns its URL. */
  async function publish(server: Gitea, secret: string, name: string, files: Files, submodules = {}): Promise<string> {
    await server.api("ada", "POST /user/repos", { name, private: server === own, default_branch: "main" });
    const url = `${server.url}/ada/${name}.git`;
    const dir = await makeRepo({});
    await git(dir, "remote", "add", "origin", url.replace("//", `//ada:${secret}@`));
    await git(dir, "lfs", "install", "--local");
    await git(dir, "lfs", "track", "*.bin");
    for (const [path, from] of Object.entries<string>(submodules)) await git(dir, "submodule", "add", from, path);
    await commitFiles(dir, files);
    await git(dir, "push", "origin", "main");
    return url;
  }

  beforeAll(async () => {
    process.env.PATH = `${PATH}:${dirname(await findOrInstall("git-lfs", "3.7.1"))}`;
    [own, other] = await Promise.all([startGitea(), startGitea()]);
    token = await own.addUser("ada");
    const inner = await publish(other, await other.addUser("ada"), "inner", { "deep.bin": randomBytes(999) });
    await publish(own, token, "lib", { "lib.txt": "lib", "é logo.bin": randomBytes(70_000) }, { inner });
    app = await publish(
      own,
      token,
      "app",
      { "big.bin": randomBytes(5e6), "empty.bin": "" },
      { "vendor/lib": "../lib.git" },
    );
    clone = tempDir();
    const filters = ["-c", "filter.lfs.process=git-lfs filter-process", "-c", "filter.lfs.required=true"];
    await git(clone, ...filters, "clone", "--recurse-submodules", app.replace("//", `//ada:${token}@`), ".");
    expect(readFileSync(join(clone, "vendor/lib/inner/deep.bin"))).toHaveLength(999);
    process.env.PATH = PATH;
  }, 600_000);
  afterEach(() => void vi.unstubAllEnvs());
  afterAll(() => Promise.all([own?.stop(), other?.stop()]));

  async function open(origin: string, { credentials = { token }, ...options } = {}) {
    for (const name of ["MILLWRIGHT_HOME", "HOME"]) vi.stubEnv(name, tempDir());
    const repository = await openRepository({ origin, credentials });
    const { commit } = await repository.fetch();
    const settings = repoSettingsSchema.parse({ setup: "cat big.bin vendor/lib/inner/deep.bin | wc -c >made" });
    const workspace = await openWorkspace({
      repository,
      commit,
      sharedCommit: commit,
      settings,
      access: "write",
      claims: ["**"],
      ...options,
    });
    onTestFinished(() => workspace.close());
    const out = async (command: string) => (await workspace.exec({ command, timeoutMs: 60_000 })).output.trim();
    return { workspace, out, tree: await repository.treeOf(commit) };
  }

  async function expectAsInClone({ workspace, out, tree }: Awaited<ReturnType<typeof open>>) {
    expect(workspace.warnings.join()).not.toMatch(/submodule|LFS/);
    expect(await out(INVENTORY)).toBe(await git(clone, "-c", `alias.inventory=!${INVENTORY}`, "inventory"));
    expect(await out("cat made; touch big.bin vendor/lib/*.bin; git status --porcelain")).toBe("5000999");
    const innermost = ["-C", "vendor/lib/inner", "log", "-1", "--format=%H"];
    expect(await out(`git ${innermost.join(" ")}`)).toBe(await git(clone, ...innermost));
    expect([await workspace.snapshot(), await workspace.filesInSubmodules()]).toEqual([tree, []]);
  }

  test.each(["bubblewrap", "container"])(
    "a workspace under %s is as a recursive clone",
    async (driver) => {
      const engine = driver === "container" ? await startPodman() : undefined;
      onTestFinished(async () => void (await untilDiscarded().then(engine?.stop)));
      for (const [name, value] of Object.entries({ MILLWRIGHT_SANDBOX: driver, ...engine?.env }))
        vi.stubEnv(name, value);
      await expectAsInClone(await open(app, { allowedHosts: [new URL(other.url).host] }));
    },
    600_000,
  );

  test("a checkout's own stores serve, with no server asked", async () => {
    await expectAsInClone(await open(clone, { credentials: {} }));
  });

  test("a commit that was never pushed is named", async () => {
    const dir = tempDir();
    await git(dir, "clone", app.replace("//", `//ada:${token}@`), ".");
    await git(dir, "update-index", "--cacheinfo", `160000,${"1".repeat(40)},vendor/lib`);
    await commitFiles(dir, {});
    const { workspace, out } = await open(dir);
    expect(workspace.warnings[0]).toMatch(/vendor\/lib is an empty folder.*lib.git lacks the commit 1{40}/);
    expect(await out("wc -c <big.bin")).toBe("5000000");
  });

  test("a server that no admin allowed is named, and the rest is there", async () => {
    const { workspace, out } = await open(app);
    expect(workspace.warnings[0]).toMatch(/submodule vendor\/lib\/inner is an empty folder.*environment host 127/);
    expect(await out("cat vendor/lib/lib.txt; wc -c <big.bin")).toBe("lib5000000");
  });
});
