import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readFile, rename, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { Ajv, type AnySchema } from "ajv";
import type { Call } from "./start-proxy";

const PACKAGE = "@octokit/openapi@24.0.0";
const INSIDE = "package/generated/api.github.com.json";

interface Parameter {
  $ref?: string;
  name: string;
  in: string;
  schema: AnySchema;
}

interface Description {
  paths: Record<string, Record<string, { parameters?: Parameter[]; requestBody?: unknown }>>;
  components: { parameters: Record<string, Parameter> };
}

/** The package unpacks to 400 MB, so it is not a dependency: one file is taken from it, once. */
async function readDescription(): Promise<Description> {
  const cache = resolve("node_modules/.cache");
  const file = join(cache, `${PACKAGE.replace(/\W+/g, "-")}.json`);
  if (!existsSync(file)) {
    await mkdir(cache, { recursive: true });
    const cwd = await mkdtemp(join(cache, "openapi-"));
    const { stdout } = await promisify(execFile)("npm", ["pack", "--silent", PACKAGE], { cwd });
    await promisify(execFile)("tar", ["-xzf", stdout.trim(), INSIDE], { cwd });
    await rename(join(cwd, INSIDE), file);
    await rm(cwd, { recursive: true });
  }
  const text = await readFile(file, "utf8");
  // No field is sent as null, and Ajv refuses `nullable` where the description gives no type.
  return JSON.parse(text.replaceAll('"nullable":', '"x-nullable":'));
}

/** Gives a function that lists where a call departs from GitHub's published description of its API. */
export async function loadOpenapiCheck(): Promise<(call: Call) => string[]> {
  const { paths, components } = await readDescription();
  const ajv = new Ajv({ strict: false, validateFormats: false });
  // Of two templates that fit, the one with fewer variables is meant.
  const templates = Object.keys(paths)
    .sort((a, b) => a.split("{").length - b.split("{").length)
    .map((template) => ({ template, pattern: new RegExp(`^${template.replace(/\{[^}]+\}/g, "[^/]+")}$`) }));

  return ({ method, path, body }) => {
    const { pathname, searchParams } = new URL(path, "http://api");
    const template = templates.find(({ pattern }) => pattern.test(pathname))?.template ?? "";
    const operation = paths[template]?.[method.toLowerCase()];
    if (!operation) return [`${method} ${pathname} is no operation`];

    const faults: string[] = [];
    const parameters = operation.parameters?.map(
      (each) => components.parameters[each.$ref?.split("/")[3] ?? ""] ?? each,
    );
    for (const [name, value] of searchParams) {
      const schema = parameters?.find((each) => each.in === "query" && each.name === name)?.schema;
      if (!schema || !ajv.validate(schema, /^\d+$/.test(value) ? Number(value) : value))
        faults.push(`${name}=${value}`);
    }
    if (body) {
      const { content } = (operation.requestBody ?? {}) as { content?: Record<string, { schema: object }> };
      const schema = content?.["application/json"]?.schema ?? false;
      if (!ajv.validate({ allOf: [schema], components }, JSON.parse(body))) faults.push(ajv.errorsText());
      // The description allows fields that it doesn't name, and GitHub ignores them.
      faults.push(...Object.keys(JSON.parse(body)).filter((field) => !JSON.stringify(schema).includes(`"${field}":`)));
    }
    return faults.map((fault) => `${method} ${template}: ${fault}`);
  };
}
