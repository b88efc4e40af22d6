import fc from "fast-check";
import { expect, test } from "vitest";
import { assertProperty } from "@/e2e/support/assert-property";
import { DEFAULT_PRICE_CEILING, proposeModels } from "./propose-models";

const LAB = { id: "vllm/lab:any" };
const priced = (name, output, releasedOn?, more = {}) => ({
  name,
  releasedOn,
  price: { inputPerMillion: output / 5, outputPerMillion: output, cacheReadPerMillion: output / 50 },
  facts: {},
  ...more,
});
const named = (...names) => names.map((name) => ({ name, facts: {} }));

test("the default is the newest workhorse, planning gets the next tier up, and light roles a cheap one", () => {
  const models = [
    priced("pro", 180, "2026-12-01"),
    priced("tiny", 0.5, "2026-11-01"),
    priced("early", 10, "2026-10-20", { stage: "preview" }),
    priced("no-tools", 10, "2026-10-15", { facts: { callsTools: false } }),
    priced("narrow", 10, "2026-10-10", { facts: { window: 8_000 } }),
    priced("leaving", 10, "2026-10-05", { stage: "deprecated" }),
    priced("workhorse", 10, "2026-10-01"),
    priced("large", 20, "2026-09-01"),
    priced("last-workhorse", 15, "2026-03-01"),
    { name: "unpriced", releasedOn: "2026-12-20", facts: {} },
  ];
  expect(proposeModels(LAB, models)).toEqual({
    default: "vllm/lab:workhorse",
    roles: { planner: "vllm/lab:large", triager: "vllm/lab:tiny", scribe: "vllm/lab:tiny" },
    stronger: "vllm/lab:large",
  });
});

test("an old model is not called stronger for being dear, nor one that scores lower", () => {
  const now = priced("now", 10, "2026-10-01", { strength: 60 });
  const others = [priced("old", 40, "2024-01-01"), priced("weak", 30, "2026-10-01", { strength: 50 })];
  expect(proposeModels(LAB, [now, ...others])).toEqual({ default: "vllm/lab:now", roles: {}, stronger: null });
});

test("with no scores, a dearer model that is older is stronger only within the default's generation", () => {
  const strongerOf = (name) =>
    proposeModels(LAB, [priced("work-6.1", 10, "2026-10-01"), priced(name, 30, "2026-04-01")]).stronger;
  expect(["large-5.5", "large-6"].map(strongerOf)).toEqual([null, "vllm/lab:large-6"]);
});

test("a list of bare names is judged by the price list, and without dates by its version numbers", () => {
  const gemini = named("gemini-2.5-pro", "gemini-3.5-flash", "gemini-3.8-flash", "gemini-4-argon", "gemini-pro-latest");
  expect(proposeModels({ id: "google:any" }, gemini)).toMatchObject({
    default: "google:gemini-3.8-flash",
    stronger: "google:gemini-4-argon",
  });
  const openai = named("whisper-1", "sora-2", "o1-pro", "gpt-5.5-pro", "gpt-6-luna", "gpt-6.1-sol", "gpt-6-astra");
  expect(proposeModels({ id: "openai:any" }, openai)).toMatchObject({
    default: "openai:gpt-6.1-sol",
    stronger: "openai:gpt-6-astra",
  });
});

test("among local models, the largest that can call tools and has room to work", () => {
  const local = (name, strength, facts) => ({ name, strength, facts: { callsTools: true, ...facts } });
  const models = [
    local("a", 70, { callsTools: false }),
    local("b", 32, { window: 4_096 }),
    local("c", 14, {}),
    local("d", 8, {}),
  ];
  expect(proposeModels(LAB, models)?.default).toBe("vllm/lab:c");
});

const sometimes = (arbitrary) => fc.option(arbitrary, { nil: undefined });
const lists = fc.uniqueArray(
  fc.record({
    name: fc.stringMatching(/^[a-c]{1,2}-\d$/),
    releasedOn: sometimes(fc.constantFrom("2024-01-01", "2026-05-01", "2026-11-01")),
    stage: sometimes(fc.constantFrom("preview", "deprecated", "retired")),
    strength: sometimes(fc.nat(3)),
    price: sometimes(fc.constantFrom(0, 1, 8, 15, 25, 60, 600).map((output) => priced("", output).price)),
    facts: fc.record({ callsTools: sometimes(fc.boolean()), window: sometimes(fc.constantFrom(4_096, 1e6)) }),
  }),
  { selector: ({ name }) => name, maxLength: 12 },
);

test("whatever the list and its order, only able models are proposed, and a dear default is the last resort", () => {
  assertProperty(
    fc.property(lists, (models) => {
      const proposal = proposeModels(LAB, models);
      expect(proposeModels(LAB, models.toReversed())).toEqual(proposal);
      const able = models.filter(({ stage, facts }) => stage !== "retired" && facts.callsTools !== false);
      if (able.length === 0) return void expect(proposal).toBeNull();
      const prices = new Map(able.map(({ name, price }) => [`vllm/lab:${name}`, price?.outputPerMillion ?? 0]));
      for (const id of [proposal.default, ...Object.values(proposal.roles)]) expect([...prices.keys()]).toContain(id);
      const price = prices.get(proposal.default);
      expect(price).toBeLessThanOrEqual(Math.max(DEFAULT_PRICE_CEILING, Math.min(...prices.values())));
      if (proposal.stronger) expect(prices.get(proposal.stronger)).toBeGreaterThan(price);
    }),
  );
});
