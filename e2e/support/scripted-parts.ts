import { call, writeAndSubmit } from "@/demo/scripted-model/by-role";
import type { Script, ScriptedAnswer } from "@/demo/scripted-model/script";
import { moduleFiles } from "./node-project";

/** A coder's attempt at the module `a`, which the note tells apart from its other attempts. */
export function withNote(note: string): ScriptedAnswer {
  return writeAndSubmit({ ...moduleFiles("a"), "src/a.js": `module.exports = "a"; // ${note}\n` });
}

/** An agent that asks until it has been given an answer that begins with `answer`. */
export function askUntil(
  answer: string,
  question: { question: string; choices?: string[] },
  then: ScriptedAnswer,
): Script {
  return ({ body }) =>
    JSON.stringify(body).includes(`answers your question: ${answer}`) ? then : call("ask", question);
}
