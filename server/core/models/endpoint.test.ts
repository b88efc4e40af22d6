import fc from "fast-check";
import { expect, test } from "vitest";
import { accessFromEnv, accessProblem, apiRoot, providerOf, variablesOf } from "./endpoint";
import { connectionsInEnv, credentialsInEnv } from "./in-environment";
import { PROVIDERS } from "./providers";

const SEEDED = { seed: 1, numRuns: 300 };

test("a region or a location that is accepted leads to the vendor, and to no path", () => {
  const typed = fc.array(fc.constantFrom("us", "-", "1", ".", "/", "#", "?", "@", ":", "\\", "\n"), { maxLength: 4 });
  fc.assert(
    fc.property(typed, fc.constantFrom("bedrock", "vertex"), (parts, provider) => {
      const value = `us${parts.join("")}`;
      const access = { id: `${provider}:m`, apiKey: "k", cloud: { region: value, location: value } };
      if (accessProblem(access) === null)
        expect(apiRoot(access)).toMatch(/^https:\/\/[\w.-]+\.(amazonaws|googleapis)\.com$/);
      else expect(value).not.toMatch(/^us[\w-]*\w$/);
    }),
    SEEDED,
  );
});

test("a labelled key in the environment is found, hidden, and given to that connection alone", () => {
  const label = fc.stringMatching(/^[a-z][a-z\d-]{0,31}$/).filter((text) => text !== "file");
  fc.assert(
    fc.property(fc.constantFrom(...PROVIDERS), label, (provider, name) => {
      const connection = `${provider}/${name}`;
      const { key, baseUrl } = variablesOf(`${connection}:m`);
      const env = { [key]: " the-key\r", [baseUrl]: "http://models.test" };
      expect([connectionsInEnv(env), credentialsInEnv(env)]).toEqual([[connection], ["the-key"]]);
      expect([connection, provider].map((each) => accessFromEnv(`${each}:m`, env).apiKey)).toEqual([
        "the-key",
        undefined,
      ]);
    }),
    SEEDED,
  );
});

test.each([
  ["https://a.openai.azure.com/openai/v1/", "azure", "https://a.openai.azure.com/openai/v1"],
  [
    "https://generativelanguage.googleapis.com/v1beta/openai",
    "google",
    "https://generativelanguage.googleapis.com/v1beta",
  ],
  ["https://api.mistral.ai", "mistral", "https://api.mistral.ai/v1"],
  ["https://api.deepseek.com/beta", "deepseek", "https://api.deepseek.com/beta"],
  ["https://a.services.ai.azure.com/models", "openai-compatible", "https://a.services.ai.azure.com/models"],
])("a compatible server at %s is called as %s", (baseUrl, provider, root) => {
  const access = { id: "openai-compatible:m", baseUrl };
  expect([providerOf(access), apiRoot(access)]).toEqual([provider, root]);
});
