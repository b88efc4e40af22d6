import { expect, test } from "vitest";
import { expectsCi } from "./expects-ci";

test("CI is expected where the tree configures it", () => {
  for (const path of [".github/workflows/pr.yml", ".gitea/workflows/ci.yaml", ".drone.yml", "Jenkinsfile"])
    expect(expectsCi(["README.md", path]), path).toBe(true);
  expect(expectsCi(["millwright.yml", ".github/dependabot.yml", "vendor/a/.travis.yml"])).toBe(false);
});
