import type { Reducers, TypesOf } from "../events";

export const forgeReducers: Reducers<TypesOf<"forge">> = {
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
