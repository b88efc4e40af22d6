import { createHub } from "./machines";
import { SCENES } from "./scenes";
import { startFleet } from "./start-fleet";
import { visit } from "./visit";

const cleanUps: (() => unknown)[] = [];
async function cleanUp(): Promise<void> {
  for (const each of cleanUps.splice(0).reverse()) await each();
}
process.once("SIGINT", () => cleanUp().finally(() => process.exit(130)));

await createHub();
for (const queue of ["postgres", "redis"]) {
  console.log(`== Three machines and two web processes, with the queue in ${queue}`);
  try {
    const fleet = await startFleet(queue, (each) => cleanUps.push(each));
    const visits = await visit(fleet);
    for (const scene of SCENES) console.log(await scene(fleet, visits));
  } finally {
    await cleanUp();
  }
}
console.log("All passed. Only the model was scripted.");
process.exit();
