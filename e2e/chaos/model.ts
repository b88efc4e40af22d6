import type { ScriptedAnswer } from "@/demo/scripted-model/script";
import { type ScriptedModel, startScriptedModel } from "@/demo/scripted-model/start-scripted-model";
import { briefScript } from "./brief";

export interface ChaosModel extends ScriptedModel {
  /** Resolves when a reply has been chosen to break off. */
  cutNext(how: ScriptedAnswer["cut"]): Promise<void>;
}

/** Plays the brief. Each reply has a text of its own, by which it can be found in the log. */
export async function startChaosModel(random: () => number): Promise<ChaosModel> {
  const cuts: { how: ScriptedAnswer["cut"]; done(): void }[] = [];
  let replies = 0;
  const model = await startScriptedModel(async (request) => {
    const cut = cuts.shift();
    cut?.done();
    const text = `Reply ${++replies}.`;
    return { ...(await briefScript(request)), text, delayMs: 100 + 500 * random(), cut: cut?.how };
  });
  return { ...model, cutNext: (how) => new Promise((done) => cuts.push({ how, done })) };
}
