import { createHmac } from "node:crypto";
import published from "@octokit/webhooks-examples";
import { expect, test } from "vitest";
import { readWebhook } from "./read-webhook";

const secret = "secret";
const sign = (text, key = secret) => `sha256=${createHmac("sha256", key).update(text).digest("hex")}`;
const read = (text, signature = sign(text)) => readWebhook({ body: Buffer.from(text), signature, secret });

const KINDS = {
  issues: ({ action, label, issue }) => (action === "labeled" && label && !issue.pull_request ? "labelled" : "changed"),
  issue_comment: () => "changed",
  pull_request: () => "changed",
  pull_request_review: () => "changed",
  pull_request_review_comment: () => "changed",
  pull_request_review_thread: () => "changed",
  check_run: () => "changed",
  check_suite: () => "changed",
  status: () => "changed",
  push: ({ ref }) => (ref.startsWith("refs/heads/") ? "changed" : undefined),
};

test("reads every payload that GitHub publishes", () => {
  for (const { name, examples } of published) {
    for (const payload of examples) {
      const { event } = read(JSON.stringify(payload));
      if (KINDS[name]) expect(event?.kind, name).toBe(KINDS[name](payload));
      else expect([undefined, "changed"], name).toContain(event?.kind);
    }
  }
});

test("a labelling carries the text of that moment, as JSON or as a form", () => {
  const payload = published.find(({ name }) => name === "issues").examples.find(({ action }) => action === "labeled");
  const { number, title, body } = payload.issue;
  const json = JSON.stringify(payload);
  for (const text of [json, new URLSearchParams({ payload: json }).toString()]) {
    expect(read(text)).toMatchObject({
      event: { kind: "labelled", number, title, body, by: payload.sender.login, label: payload.label.name },
    });
  }
  expect(read(json).id).toBe(read(json).id);
  expect(read(json).id).not.toBe(read("{}").id);
});

test("refuses a wrong or missing signature, an empty secret, and a body that is no event", () => {
  for (const signature of [null, "", sign("{ }"), sign("{}", "other")])
    expect(() => read("{}", signature)).toThrow(/signature/);
  expect(() => readWebhook({ body: Buffer.from("{}"), signature: sign("{}", ""), secret: "" })).toThrow(/signature/);
  expect(() => read("[1")).toThrow(/not a GitHub or Gitea event/);
});
