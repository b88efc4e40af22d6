import { expect, test } from "vitest";
import { mapText } from "@/server/core/secrets/map-text";
import { isReasoning } from "./hide-from-agent";

const callWith = (thought) => ({
  type: "call",
  providerOptions: {
    openrouter: {
      reasoning_details: [
        { type: "reasoning.text", text: thought, signature: "KEY" },
        { type: "reasoning.summary", summary: thought },
        { type: "reasoning.encrypted", data: "KEY" },
      ],
    },
  },
});
const hide = (text) => text.replace("KEY", "[mark]");

test("reasoning beside a provider's signature is searched for the log, and goes back to the model unchanged", () => {
  const call = callWith("The file holds KEY.");
  expect(mapText(call, hide)).toEqual(callWith("The file holds [mark]."));
  expect(mapText(call, hide, isReasoning)).toEqual(call);
});
