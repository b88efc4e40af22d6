import type { Reducers } from "../state";
import type { ForgeState, MergeHold, SourceIssue } from "./forge-state";

export interface ForgeEventData {
  "forge.linked": SourceIssue;
  "forge.proposed": { number: number; url: string; head: string; stamp: string };
  "forge.held": MergeHold;
  "forge.dequeued": { commit: string };
  "forge.withdrawn": { number: number };
  "forge.checked": { red: ForgeState["red"]; sentBack: boolean };
  "forge.heard": { comments: string[] };
  "forge.asked": { round: number; comments: string[] };
  "forge.paused-label": { present: boolean };
  "forge.mirrored": { stamp: string; finished: boolean };
}

export const forgeReducers: Reducers<ForgeEventData> = {
  "forge.linked": ({ forge }, source) => {
    forge.source = source;
  },
  "forge.proposed": ({ forge }, pull, at) => {
    forge.pull = { ...pull, since: forge.pull?.head === pull.head ? forge.pull.since : at };
    forge.proposals += 1;
  },
  "forge.held": ({ forge }, hold) => {
    forge.hold = hold;
  },
  "forge.dequeued": ({ forge }, { commit }) => {
    if (forge.hold?.commit === commit) forge.hold = null;
  },
  "forge.withdrawn": ({ forge }, { number }) => {
    if (forge.outdatedPull === number) delete forge.outdatedPull;
  },
  "forge.checked": ({ forge }, { red, sentBack }) => {
    forge.red = red;
    if (red && sentBack) forge.fixed.push(red.commit);
  },
  "forge.heard": ({ forge }, { comments }) => {
    forge.heard.push(...comments);
  },
  "forge.asked": ({ forge }, { round, comments }) => {
    forge.asked = round;
    forge.heard.push(...comments);
  },
  "forge.paused-label": ({ forge }, { present }) => {
    forge.pausedLabel = present;
  },
  "forge.mirrored": ({ forge }, { stamp, finished }) => {
    forge.mirrored = stamp;
    forge.finished = finished;
  },
};
