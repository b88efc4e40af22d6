import { z } from "zod";
import type { Driver, WantedVersions } from "@/workers/sandbox/drivers/driver";
import { closestVersion, isVersion } from "@/workers/sandbox/drivers/match-version";
import { type Listing, readJson, readText } from "@/workers/sandbox/workspace/list-tree";

const TOOLS = {
  node: { title: "Node", variable: "NODE_VERSION", files: [".nvmrc", ".node-version"], installer: "nvm" },
  python: { title: "Python", variable: "PYTHON_VERSION", files: [".python-version"], installer: "pyenv" },
};
const NODE_LINES: Record<string, string> = { gallium: "16", hydrogen: "18", iron: "20", jod: "22", krypton: "24" };

/** The versions that the repository pins. A name that is no version, such as `lts/*` or `system`, pins nothing. */
export async function readToolchainPins(listing: Listing, env: Record<string, string>): Promise<WantedVersions> {
  const wanted: WantedVersions = {};
  for (const tool of ["node", "python"] as const) {
    const { variable, files } = TOOLS[tool];
    const source = env[variable] ? variable : files.find((file) => listing.files.has(file));
    if (!source) continue;
    const text = env[variable] || (await readText(listing, source)) || "";
    const word = text.replace(/#.*/g, "").trim().toLowerCase().split(/\s/)[0] ?? "";
    const version =
      word.match(/^(?:v|c?python[-@]?)?(\d{1,4}(?:\.\d{1,4}){0,2})/)?.[1] ?? NODE_LINES[word.replace("lts/", "")];
    if (typeof version === "string") wanted[tool] = { version, source };
  }
  return wanted;
}

export async function readDevcontainerImage(listing: Listing): Promise<string | undefined> {
  const path = [".devcontainer/devcontainer.json", ".devcontainer.json"].find((file) => listing.files.has(file));
  return path && z.object({ image: z.string() }).safeParse(await readJson(listing, path)).data?.image;
}

/** Sentences for the versions that the driver lacks altogether, and for those that it only comes near. */
export function compareVersions(wanted: WantedVersions, driver: Driver): { missing: string[]; near: string[] } {
  const result = { missing: [] as string[], near: [] as string[] };
  for (const tool of ["node", "python"] as const) {
    const [pin, has] = [wanted[tool], driver.versions[tool]];
    if (!pin || (has && isVersion(has, pin.version))) continue;
    const { title, variable, installer } = TOOLS[tool];
    const gap = `${pin.source} asks for ${title} ${pin.version}, and the sandbox has ${has ?? "none"}.`;
    if (has && closestVersion(tool, pin.version, [has])) result.near.push(gap);
    else {
      const install =
        driver.name === "container" ? "" : `Run \`${installer} install ${pin.version}\` on the worker's machine. Or: `;
      const settle = has ? `, or set \`env: { ${variable}: "${has}" }\` there to do with this one` : "";
      result.missing.push(
        `${gap} ${install}Name an \`image\` that has it in millwright.yml${settle}.`.replace("Or: Name", "Or name"),
      );
    }
  }
  return result;
}
