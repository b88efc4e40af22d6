// Usage: main.mjs [install] [client] [cli] [web]. Plain JavaScript, as it runs before anything is installed.
import { install } from "./install.mjs";
import { bringUpToDate, STEPS } from "./steps.mjs";

try {
  const [major, minor] = process.versions.node.split(".").map(Number);
  if (major < 20 || (major === 20 && minor < 19)) {
    throw new Error(`Millwright needs Node 20.19 or later, and this is ${process.version}. See https://nodejs.org.`);
  }
  for (const name of process.argv.slice(2)) await (name === "install" ? install() : bringUpToDate(STEPS[name]));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
