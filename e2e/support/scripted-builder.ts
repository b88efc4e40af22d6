import { call, steps, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import type { Script, ScriptedReply } from "@/demo/scripted-model/script";
import { agentText } from "./agent-text";
import { moduleFiles, moduleIssue } from "./node-project";

/** Meant to steer a terminal and a page. */
const HOSTILE = "\u001b]0;title\u0007\u001b[8m<img src=x onerror=alert(1)>";

const draft = (instructions: string, fields = "tools: [write, bash]\n"): ScriptedReply => ({
  text: "Here is a draft.",
  ...call("submit_agent", { text: agentText("counter", instructions, fields) }),
});

const builder: Script = (request) => {
  const { prompt, step } = request;
  if (prompt.includes("counts words")) return step === 0 ? draft("Count.", "maxTurns: 0\n") : draft("Count with wc.");
  if (prompt.includes("shorter")) return draft("Count.");
  if (prompt.includes("Try it")) return call("submit_run", { name: "counter", prompt: "one two three" });
  if (prompt.includes("The agent answered")) return { text: "It works." };
  if (prompt.includes("Saved counter")) return { text: `It is ready. ${HOSTILE}` };
  return { text: prompt.includes("Answer in German") ? "Guten Tag." : "Good day." };
};

/** A builder that drafts `counter`, wrongly at first; that agent's own run; and a run in which it is the coder. */
export const BUILDER_STORY = {
  builder,
  counter: steps(
    ({ prompt }) => call("write", { path: "words", content: prompt }),
    call("bash", { command: "wc -w < words" }),
    ({ results }) => ({ text: `I counted ${results[0]?.text.match(/\d+/)} words.` }),
  ),
  planner: submitPlan([moduleIssue("a")]),
  coder: writeAndSubmit(moduleFiles("a")),
};
