const runs = (): Promise<typeof import("./runs")> => import("./runs");

const PARTS: Record<string, () => Promise<void>> = {
  graphs: async () => (await runs()).graphs(),
  fresh: async () => (await runs()).fresh(),
  scale: async () => (await runs()).scale(),
  strained: async () => (await runs()).strained(),
  workspace: async () => (await import("./workspace")).workspace(),
  prefix: async () => (await import("./prefix")).prefix(),
  throughput: async () => (await import("./throughput")).throughput(),
  rebuild: async () => (await import("./rebuild")).rebuild(),
  idle: async () => (await import("./idle")).idle(),
  dashboard: async () => (await import("./dashboard")).dashboard(),
};

const asked = process.argv.slice(2);
const unknown = asked.find((name) => !Object.hasOwn(PARTS, name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${Object.keys(PARTS).join(", ")}.`);
  process.exit(1);
}
console.log("Only the model is scripted. Floors are computed, not measured.");
for (const name of asked.length > 0 ? asked : Object.keys(PARTS)) {
  console.log(`\n== ${name}`);
  await PARTS[name]?.();
}
process.exit();

export {};
