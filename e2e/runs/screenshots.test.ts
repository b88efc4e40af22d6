import { expect, test } from "vitest";
import { byIssue, call, steps, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { putBlob } from "@/server/platform/log/blobs";
import { api, useFactory } from "../support/factory";
import { makeRepo } from "../support/git-fixture";

const factory = useFactory();

const SETTINGS = "gates:\n  - { name: pages, kind: browser, run: node serve.js, url: 'http://localhost:3000' }\n";
const SERVER = `require("node:http").createServer((_, response) =>
  response.setHeader("content-type", "text/html").end(require("node:fs").readFileSync("index.html"))).listen(3000);`;

const calls = (...all) => ({ calls: all.flatMap((each) => each.calls) });
const idsIn = ({ messages }) =>
  messages.flatMap(({ role, text }) => (role === "tool" && text.match(/(?<=^Screenshot )shot-[\w-]+/gm)) || []);
const verdicts = (...criteria) =>
  call("submit_review", {
    findings: [],
    criteria: criteria.map((more, index) => ({ criterion: index + 1, met: true, evidence: "Fine.", ...more })),
  });

test("the evidence shows the reviewer's own screenshots of the commit, and says what was judged without looking", async () => {
  const looking = steps(
    calls(
      call("bash", { command: "echo '<h1>A trial</h1>' | tee /tmp/mock.html > index.html" }),
      call("browser", { action: "start" }),
      call("browser", { action: "screenshot" }),
      call("bash", { command: "git restore index.html" }),
      call("browser", { action: "screenshot" }),
      call("browser", { action: "screenshot", url: "/" }),
      call("browser", { action: "start" }),
      call("browser", { action: "screenshot", url: "/tmp/mock.html" }),
      call("browser", { action: "screenshot", url: "/", width: 390, height: 844 }),
      call("gate_results", {}),
    ),
    verdicts({ screenshots: ["home.png"] }),
    (request) => verdicts({ screenshots: idsIn(request) }, { visual: true }, { visual: false }),
  );
  const blind = (request) =>
    request.images.length > 0
      ? { status: 400, message: "This model takes no images." }
      : steps(call("gate_results", {}), verdicts({ screenshots: idsIn(request) }, {}, {}))(request);
  const long = Array.from({ length: 300 }, (_, index) => `A line of the notes, number ${index}. `.repeat(3)).join("\n");
  const criteria = ["It fits a phone", "It is blue", "It has a title"];
  const run = await factory.run({
    repo: await makeRepo({ "millwright.yml": SETTINGS, "serve.js": SERVER, "index.html": "<h1>Old</h1>" }),
    roles: {
      planner: submitPlan([
        { key: "notes", kind: "docs", claims: ["notes.md"] },
        { key: "page", kind: "docs", criteria, claims: ["index.html"], dependsOn: ["notes"] },
      ]),
      coder: byIssue({
        page: writeAndSubmit({ "index.html": "<h1>New</h1>" }),
        notes: writeAndSubmit({ "notes.md": long }),
        "change-1": writeAndSubmit({ "other.css": "h1 { color: red }\n" }),
      }),
      reviewer: (request) => ({ page: looking, "change-1": blind })[request.issue]?.(request) ?? verdicts({}),
    },
  });
  const { runId } = run;
  expect(run.outcome.status).toBe("ready");
  expect(run.requests("coder")[0].tools).toContain("browser");
  const [, looked, refused] = run.requests("reviewer", "page");
  expect(looked.results[2].text).toMatch(/cannot be evidence.*index.html/);
  // The page, and then the app, are still those of the trial.
  for (const index of [4, 5]) expect(looked.results[index].text).toMatch(/cannot be evidence.*index.html/);
  expect(looked.results[7].text).toMatch(/cannot be evidence.*outside the repository/);
  expect(looked.results[9].text).toMatch(/How each gate ended:\n(- .*\n)*- pages \(gate\): passed[^\n]*(\n- .*)*$/);
  expect(refused.results[0].text).toMatch(/"home.png", which is no screenshot of this review. It has shot-/);

  const first = await api.views.evidence({ runId });
  const [phone, blue, title] = first.evidence.issues[1].criteria.map(({ look }) => look);
  expect(phone).toMatchObject({ how: "seen", takenOn: null, screenshots: [{ name: "/ at 390×844" }, { name: "/" }] });
  expect([blue.how, title]).toEqual(["not-looked", null]);
  const [{ path }] = phone.screenshots;
  expect(first.markdown).toMatch(new RegExp(`Screenshots of the head: \\[/ at 390×844]\\(<http[^>]+${path}>\\)`));
  const { base64 } = await api.views.reviewScreenshot({ runId, blob: path.split("/").at(-1) });
  expect(base64).toBe(looked.images[4].bytes.toString("base64"));
  const other = await putBlob(Buffer.from("Of another run"));
  await expect(api.views.reviewScreenshot({ runId, blob: other })).rejects.toThrow("no such screenshot");

  await api.issues.requestChanges({
    runId,
    commit: first.evidence.commits.head,
    comments: [{ text: "Add a red theme" }],
  });
  expect(await run.settled()).toMatchObject({ status: "ready" });
  const { evidence } = await api.views.evidence({ runId });
  expect(evidence.issues.map(({ criteria }) => criteria[0].look)).toMatchObject([
    null,
    { how: "seen", takenOn: expect.any(String) },
    { how: "cannot-see", takenOn: null },
  ]);

  // The rest of a long branch is listed, and counts as seen because an earlier reviewer was shown it.
  const { prompt } = run.requests("reviewer", "change-1")[0];
  expect(prompt).toContain("<branch-files>\n- index.html\n- notes.md\n</branch-files>");
  expect(prompt.match(/color: red|A line of the notes/g)).toEqual(["color: red"]);
  expect((await run.state()).issues["change-1"].attempts[0].review.whole.unseen).toEqual(["index.html", "notes.md"]);
  expect(evidence.files.map(({ isSeen }) => isSeen)).toEqual([true, true, true]);
});
