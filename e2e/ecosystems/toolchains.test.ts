import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { tempDir } from "@/e2e/support/git-fixture";
import { startPodman } from "@/e2e/support/podman";
import { makeProject } from "@/e2e/support/sandbox-fixture";
import { untilDiscarded } from "@/workers/sandbox/with-sandbox";

const MINUTES = 60_000;
const gate = (run) => ({ gates: [{ name: "test", run }] });

/** Opens a workspace whose one gate is `run`, and returns what that prints. */
async function outputOf(files, run, settings = {}) {
  const workspace = await (await makeProject({ "README.md": "", ...files }, { ...gate(run), ...settings })).open();
  expect(workspace.setupFailure).toBeNull();
  return workspace.out(`set -e; ${run}`);
}

describe.skipIf(!process.env.ALL_ECOSYSTEMS)("conda-forge", { timeout: 10 * MINUTES }, () => {
  beforeAll(() => void vi.stubEnv("MILLWRIGHT_HOME", tempDir()));
  afterAll(() => void vi.unstubAllEnvs());

  test("gives the Node that engines asks for, with the headers for an addon", async () => {
    const files = {
      "package.json": JSON.stringify({
        name: "a",
        scripts: { install: "node-gyp rebuild" },
        engines: { node: "^22.12" },
      }),
      "binding.gyp": JSON.stringify({ targets: [{ target_name: "a", sources: ["a.cc"] }] }),
      "a.cc": '#include <node.h>\n#include <uv.h>\nNODE_MODULE_INIT() { puts("loaded"); fflush(stdout); }',
    };
    const run = "npm run -s install >/dev/null 2>&1; node -r ./build/Release/a.node -p process.version";
    expect(await outputOf(files, run)).toMatch(/^loaded\nv22\./);
  });

  test("gives a Python that builds an extension", async () => {
    const files = {
      "pyproject.toml": '[project]\nname = "a"\nversion = "1"\nrequires-python = "==3.14.*"',
      "setup.py": 'from setuptools import *\nsetup(ext_modules=[Extension("a", ["a.c"])])',
      "a.c":
        '#include <Python.h>\nstatic PyModuleDef m = {PyModuleDef_HEAD_INIT, "a"};\nPyMODINIT_FUNC PyInit_a() { return PyModule_Create(&m); }',
    };
    const run = "python setup.py -q build_ext -i; python -c 'import a, ssl, sqlite3; print(a.__file__)'";
    expect(await outputOf(files, run, { setup: "pip install setuptools" })).toContain("a.cpython-314");
  });

  test("gives a Python whose compiler links with the machine's libraries", async () => {
    const run = `$(python -c 'import sysconfig; print(sysconfig.get_config_var("CC"))') -print-prog-name=ld`;
    expect(await outputOf({ ".python-version": "3.14" }, run)).not.toContain("/millwright/tools");
  });

  test("is not needed for a virtualenv where Python lacks ensurepip", async () => {
    const settings = { setup: "pip install six", env: { PYTHONPATH: "/workspace/hidden" } };
    const run = "python -c 'import six; print(six.__file__)'; ls ~/.venv/bin/pip";
    expect(await outputOf({ "hidden/ensurepip.py": "raise ImportError" }, run, settings)).toMatch(/\.venv.*six\.py/);
  });

  test("gives a Go that compiles C", async () => {
    const files = {
      ".go-version": "1.24",
      "go.mod": "module a\ngo 1.22",
      "a.go":
        'package main\n// int two() { return 2; }\nimport "C"\nimport "runtime"\nfunc main() { println(runtime.Version(), C.two()) }',
    };
    const workspace = await (await makeProject(files, gate("go run ."))).open({ sharedCommit: undefined });
    expect(await workspace.out("go run .")).toMatch(/^go1\.24\.\d+ 2$/);
  });

  test("gives the pinned Rust, with clippy", async () => {
    const files = {
      "rust-toolchain.toml": '[toolchain]\nchannel = "1.88"',
      "Cargo.toml": '[package]\nname = "a"\nedition = "2024"',
      "src/main.rs": 'fn main() { println!("ran") }',
    };
    expect(await outputOf(files, "cargo run -q; cargo clippy -V; rustc -V")).toMatch(
      /^ran\nclippy 0.1.88.*\nrustc 1.88/,
    );
  });

  test("gives the Java that a POM needs, and runs the pinned Maven on it", async () => {
    const files = {
      "pom.xml": "<project><properties><java.version>25</java.version></properties></project>",
      ".sdkmanrc": "maven=3.9.9",
    };
    expect(await outputOf(files, "mvn -v; javac -version")).toMatch(/Maven 3\.9\.9.*Java version: 25.*javac 25/s);
  });

  test("shows a library to the compiler and the loader, and leaves the machine's programs working", async () => {
    const files = { "a.c": "#include <hdf5.h>\nint main() { return H5open(); }" };
    const run = `gcc a.c -lhdf5 -o /tmp/a; /tmp/a; pkg-config --exists hdf5
      python3 -c 'import ctypes, ssl; ctypes.CDLL("libdeflate.so")'; bash -c 'git log --format=%s'; curl -V >/dev/null`;
    expect(await outputOf(files, run, { packages: ["hdf5", "libdeflate"] })).toBe("Checkout");
  });

  test("names a package that does not exist", async () => {
    const { setupFailure } = await (await makeProject({ a: "" }, { packages: ["libsodium=999"] })).open();
    expect(setupFailure.output).toMatch(/^`packages` names libsodium=999\. It could not be installed.*does not exist/s);
  });

  test("runs MySQL, MongoDB and a chosen Postgres, with the accounts that the variables name", async () => {
    const settings = {
      setup: "pip install pymongo",
      prepare: "mysql -utest -ptest test -e 'CREATE TABLE kept (a INT)'",
      services: ["mysql", "mongodb", "postgres"],
      packages: ["postgresql=17"],
      env: { SHOP_URL: "mysql://shop:it's%22@localhost/shop_test", MYSQL_ROOT_PASSWORD: "top" },
    };
    const workspace = await (await makeProject({ a: "" }, settings)).open({ access: "read-only" });
    const mysql = (login, query) => workspace.out(`mysql -N ${login} -e '${query}' 2>/dev/null`);
    expect(await mysql(`-ushop -p"it's\\"" shop_test`, "SELECT DATABASE()")).toBe("shop_test");
    expect(await mysql("-uroot -ptop test", "SHOW TABLES")).toBe("kept");
    expect(await workspace.out("psql -Atc 'SHOW server_version'")).toMatch(/^17/);
    const count =
      "import os, pymongo; c = pymongo.MongoClient(os.environ['MONGODB_URI']).test.c; c.insert_one({}); print(c.count_documents({}))";
    expect(await workspace.out(`python -c "${count}"`)).toBe("1");
  });

  test("lays a toolchain into a container, read-only", async ({ onTestFinished }) => {
    const engine = await startPodman();
    onTestFinished(() => untilDiscarded().then(engine.stop));
    for (const [name, value] of Object.entries({ MILLWRIGHT_SANDBOX: "container", ...engine.env }))
      vi.stubEnv(name, value);
    const run = 'cat made; node -v; touch "$(dirname "$(command -v node)")/a" 2>&1 || true';
    expect(await outputOf({ ".nvmrc": "22" }, run, { setup: "node -v >made" })).toMatch(/^v22.*\nv22.*\n.*Read-only/);
  });
});
