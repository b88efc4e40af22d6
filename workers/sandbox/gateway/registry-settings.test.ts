import { afterEach, expect, test, vi } from "vitest";
import { tempDir, writeFiles } from "@/e2e/support/git-fixture";
import { registrySettings } from "./registry-settings";

afterEach(() => void vi.unstubAllEnvs());

test("takes the host's registries, and none of its credentials", async () => {
  const home = tempDir();
  await writeFiles(home, {
    ".npmrc":
      "\ufeffregistry = https://npm.corp/\r\n@acme:registry=https://acme.corp/\r\n//npm.corp/:_authToken=SECRET\r\n",
    ".config/pip/pip.conf":
      "[global]\nindex-url = https://me:SECRET@pip.corp/simple\nextra-index-url =\n  http://more.corp/\n",
    ".config/go/env": "GOPROXY=https://me:SECRET@go.corp,direct\n",
    ".cargo/config.toml":
      '[source.crates-io]\nreplace-with = "corp"\n[source.corp]\nregistry = "sparse+https://crates.corp/"\n',
  });
  for (const name of Object.keys(process.env))
    if (/^(npm_config|pip|uv|goproxy|cargo)/i.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv("HOME", home);
  const settings = registrySettings([{ kind: "pypi", url: "https://private.corp/simple/", password: "SECRET" }]);

  expect(settings.files[".npmrc"]).toBe("registry=https://npm.corp/\n@acme:registry=https://acme.corp/\n");
  expect(settings.files[".cargo/config.toml"]).toContain("sparse+https://crates.corp/");
  expect(settings.env).toMatchObject({
    PIP_INDEX_URL: "https://pip.corp/simple",
    PIP_EXTRA_INDEX_URL: "https://private.corp/simple/ http://more.corp/",
    GOPROXY: "https://go.corp/",
  });
  expect(settings.urls).toHaveLength(7);
  expect(JSON.stringify(settings)).not.toContain("SECRET");
});
