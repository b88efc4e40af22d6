import { expect, test } from "vitest";
import { withKeptSettings } from "./kept-settings";

const [own, lint, unit] = ["test", "lint", "unit"].map((name) => ({ name, run: name }));
const settings = { setup: "proposed", gates: [own] };

function run(id, change, { ended = "merged", overruled = [], ...keeps } = {}) {
  return { id, title: id, ended, overruled, keeps: { change, inFile: {}, isWhole: false, unproven: [], ...keeps } };
}
const after = (earlier, inFile = {}) => withKeptSettings({ settings, inFile }, earlier);

test("the changes of several runs add up, and the later signature wins", () => {
  const found = after([run("one", { setup: "a", gates: [lint] }), run("two", { setup: "b", withoutGates: ["test"] })]);
  expect(found.settings).toEqual({ setup: "b", gates: [lint] });
  expect(found.kept.from).toMatchObject({ setup: { id: "two" }, "gate:lint": { id: "one" } });
});

test("gates that were signed for an empty repository replace the proposed ones", () => {
  expect(after([run("one", { gates: [unit] }, { isWhole: true })]).settings.gates).toEqual([unit]);
});

test("the file's newer word wins for its own key, and for good", () => {
  const first = run("one", { setup: "a", gates: [lint] });
  const { settings: now, kept } = after([first], { gates: [own] });
  expect([now, kept.overruled]).toEqual([{ setup: "a", gates: [own] }, [{ runId: "one", key: "gates" }]]);
  expect(after([first, { keeps: null, overruled: kept.overruled }]).settings.gates).toEqual([own]);
});

test("variables and services are kept, each until the file speaks of it", () => {
  const earlier = [run("one", { env: { TZ: "UTC" }, services: ["redis"] })];
  expect(after(earlier).settings).toEqual({ ...settings, env: { TZ: "UTC" }, services: ["redis"] });
  expect(after(earlier, { services: [] }).settings).toEqual({ ...settings, env: { TZ: "UTC" } });
});

test("a gate that needs a run's work is in doubt until that merges, and gone if it is cancelled", () => {
  const ending = (ended, unproven = ["lint"]) => after([run("one", { gates: [lint] }, { ended, unproven })]);
  expect([ending(null).kept.unproven, ending("merged").kept.unproven]).toEqual([["lint"], []]);
  expect([ending("cancelled").settings.gates, ending("cancelled", []).settings.gates]).toEqual([[own], [own, lint]]);
});
