import fc from "fast-check";
import { expect, test } from "vitest";
import { assertProperty } from "@/e2e/support/assert-property";
import { userMessage } from "./build-prompt";
import { keepReasoning } from "./keep-reasoning";

const step = fc.constantFrom("reply", "reply", "reply", "foreign reply", "message", "new tools", "drop a reply");

test("bound reasoning follows only the request that it answered, and requests grow at their end until something changes", () => {
  assertProperty(
    fc.property(fc.array(step, { maxLength: 25 }), fc.boolean(), (steps, needsReasoningToGoOn) => {
      const dialect = { bindsReasoning: true, needsReasoningToGoOn };
      const prompt = [userMessage("Start.")];
      const answered = new Map();
      let tools = "a";
      let unchanged = null;
      for (const [index, kind] of steps.entries()) {
        const { messages, prefix } = keepReasoning(prompt, dialect, tools);
        for (const [at, { content }] of messages.entries()) {
          const thought = content.find(({ type }) => type === "reasoning");
          if (thought) expect([tools, messages.slice(0, at)]).toEqual(answered.get(thought.text));
        }
        if (unchanged) {
          expect(messages.slice(0, unchanged.length)).toEqual(unchanged);
          expect(messages[unchanged.length].content[0].type).toBe("reasoning");
        }
        if (kind !== "message") unchanged = kind === "reply" ? messages : null;

        if (kind === "message") prompt.push(userMessage(`Message ${index}.`));
        if (kind === "new tools") tools = tools === "a" ? "b" : "a";
        if (kind === "drop a reply" && prompt[1]?.role === "assistant") prompt.splice(1, 2);
        if (kind !== "reply" && kind !== "foreign reply") continue;
        answered.set(`Thought ${index}`, [tools, messages]);
        const call = { toolCallId: `${index}`, toolName: "read" };
        const content = [
          { type: "reasoning", text: `Thought ${index}` },
          { type: "tool-call", ...call, input: {} },
        ];
        prompt.push(
          { role: "assistant", content, providerOptions: { origin: { isForeign: kind !== "reply", prefix } } },
          { role: "tool", content: [{ type: "tool-result", ...call, output: { type: "text", value: "Read." } }] },
        );
      }
    }),
  );
});
