import { expect, test, vi } from "vitest";
import { gateProject } from "../support/gate-project";

vi.setConfig({ testTimeout: 900_000 });

const workflow = `on: pull_request
jobs:
  check:
    runs-on: ubuntu-latest
    services:
      db:
        image: postgres:17
        env: { POSTGRES_USER: shop, POSTGRES_PASSWORD: word }
        ports: ["5433:5432"]
    env:
      STORE: postgres://shop:word@db:5433/orders
    steps:
      - run: cp .env.example .env
      - run: python -m pytest
      - run: make format
        working-directory: worker
      - run: go test ./...
        working-directory: worker
`;
const hooks = `repos:
  - { repo: https://github.com/codespell-project/codespell, rev: v2.4.1, hooks: [{ id: codespell }] }
  - { repo: https://github.com/psf/black, rev: 25.1.0, hooks: [{ id: black }] }
`;
const storeTest = `import os
import subprocess


def test_store():
    name = subprocess.check_output(["psql", os.environ["STORE"], "-Atc", "SELECT user"])
    assert (name, open(".env").read()) == (b"shop\\n", "A=1\\n")
`;

test.runIf(process.env.ALL_ECOSYSTEMS)("a project in two languages runs as its CI describes it", async () => {
  const project = await gateProject({
    ".github/workflows/ci.yml": workflow,
    ".pre-commit-config.yaml": hooks,
    ".env.example": "A=1\n",
    "requirements.txt": "",
    "test_store.py": storeTest,
    "worker/Makefile": "format:\n\tgofmt -d .\n",
    "worker/go.mod": "module worker\n\ngo 1.19\n",
    "worker/a_test.go": 'package worker\n\nimport "testing"\n\nfunc TestStarts(t *testing.T) {}\n',
  });
  const { problems, dropped, alreadyRed } = project.onBase;
  expect([problems, dropped, alreadyRed]).toEqual([[], [], {}]);
  expect([project.expected.test.length, project.expected["test:worker"].length]).toEqual([1, 1]);

  await project.tree({ "worker/b.go": "package   worker\n", "b.py": `a=1 # ${"rec"}ieve\n` });
  const failed = project.recorded.filter(({ status }) => status === "failed").map(({ gate }) => gate);
  expect([...new Set(failed)].sort()).toEqual(["format", "format:worker", "spelling"]);
});
