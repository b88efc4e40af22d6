import picomatch from "picomatch";
import type { Variables } from "@/server/core/ecosystems/ecosystem";
import { asObject, tableAt } from "@/server/core/ecosystems/read-config";
import {
  asList,
  asText,
  type CiFiles,
  type CiJob,
  type CiService,
  combinationsOf,
  isNamedForOtherWork,
  jobIfMalformed,
  MAX_COMBINATIONS,
  MAX_JOBS,
  MAX_NESTING,
  MAX_STEPS,
  mapTexts,
  readYaml,
} from "./ci-job";
import { holds } from "./expressions";

const MAIN_FILE = ".gitlab-ci.yml";
/** The main file, and where the files that it includes are commonly kept. */
export const GITLAB_FILE = /(^|\/)[^/]*gitlab-ci[^/]*\.ya?ml$|^(\.gitlab[^/]*|\.?ci)\/.*\.ya?ml$/;
const NO_JOB =
  /^(\..*|default|include|stages|variables|workflow|image|services|cache|before_script|after_script|spec)$/;
const MAX_INCLUDES = 100;
const MAX_VALUE_LENGTH = 2_000;
/** The variables of the two pipelines that an ordinary change starts. */
const PIPELINES: Variables[] = [
  { CI_PIPELINE_SOURCE: "merge_request_event", CI_MERGE_REQUEST_IID: "1", CI_COMMIT_BRANCH: "", CI_COMMIT_TAG: "" },
  { CI_PIPELINE_SOURCE: "push", CI_COMMIT_BRANCH: "main", CI_DEFAULT_BRANCH: "main", CI_COMMIT_TAG: "" },
];

type Table = Record<string, unknown>;

export function readGitlab(files: CiFiles): CiJob[] {
  const config = withIncludes(files, MAIN_FILE, new Set());
  if (Object.keys(config).length === 0) return jobIfMalformed(files, MAIN_FILE, config);
  const extended = new Map<string, Table>();
  const jobNamed = (name: string): Table => {
    if (!extended.has(name)) {
      // The empty entry ends a circle of `extends`.
      extended.set(name, {});
      const own = tableAt(config, name);
      const parents = extended.size < MAX_JOBS * 2 ? asList(own.extends).map(asText) : [];
      extended.set(name, [...parents.map(jobNamed), own].reduce(merged, {}));
    }
    return extended.get(name) as Table;
  };
  /** A list's items, with nested lists and `!reference` written out. */
  const itemsOf = (value: unknown): unknown[] => {
    let items = asList(value);
    for (let depth = 0; depth < MAX_NESTING; depth++) {
      items = items.slice(0, MAX_STEPS).flatMap((item) => {
        const [name, ...keys] = asList(asObject(item)["!reference"]).map(asText);
        return asList(name ? keys.reduce<unknown>((table, key) => asObject(table)[key], jobNamed(name)) : item);
      });
    }
    return items;
  };
  const { image, services, before_script } = config;
  return Object.keys(config)
    .filter((name) => !NO_JOB.test(name))
    .slice(0, MAX_JOBS)
    .flatMap((name) => {
      const job: Table = { image, services, before_script, ...tableAt(config, "default"), ...jobNamed(name) };
      const isOtherWork =
        job.environment || job.release || isNamedForOtherWork(name) || isNamedForOtherWork(asText(job.stage));
      if (!job.script || isOtherWork || /windows|macos/i.test(itemsOf(job.tags).map(asText).join())) return [];
      const matrix = asList(tableAt(job, "parallel").matrix)
        .slice(0, MAX_COMBINATIONS)
        .flatMap((lists) => combinationsOf(asObject(lists)));
      return (matrix.length > 0 ? matrix.slice(0, MAX_COMBINATIONS) : [{}]).flatMap((values): CiJob[] => {
        const written = { ...variablesOf(config.variables), ...variablesOf(job.variables), ...mapTexts(values) };
        const fill = (text: string): string =>
          text.replace(
            /\$\{(\w+)\}|\$(\w+)/g,
            (whole, braced, bare) => asText(written[braced ?? bare]).slice(0, MAX_VALUE_LENGTH) || whole,
          );
        const env = mapTexts(written, (text) => fill(text.slice(0, MAX_VALUE_LENGTH)));
        if (!runsForChanges(job, itemsOf(job.rules).map(asObject), env)) return [];
        const run = fill([...itemsOf(job.before_script), ...itemsOf(job.script)].map(asText).join("\n"));
        const needsSecret = Boolean(job.secrets ?? job.id_tokens);
        return [
          {
            workflow: MAIN_FILE,
            name,
            image: fill(asText(tableAt(job, "image").name ?? job.image)) || null,
            services: itemsOf(job.services).map((service) => serviceOf(service, env, fill)),
            steps: [{ run, action: null, folder: "", env, needsSecret, mayFail: job.allow_failure === "true" }],
          },
        ];
      });
    })
    .slice(0, MAX_JOBS);
}

function withIncludes(files: CiFiles, path: string, seen: Set<string>): Table {
  if (seen.has(path) || seen.size >= MAX_INCLUDES) return {};
  seen.add(path);
  const own = readYaml(files, path);
  const included = asList(own.include)
    .slice(0, MAX_INCLUDES)
    .map((entry) => asText(asObject(entry).local ?? entry).replace(/^\.?\//, ""))
    .flatMap((name) => {
      if (!/^[\w./*-]{1,200}$/.test(name) || !name.includes("*")) return [name];
      const matches = picomatch(name.replace(/\*\*(?=\.)/, "**/*"), { dot: true });
      return files.paths.filter((each) => GITLAB_FILE.test(each) && matches(each));
    });
  return [...included.map((each) => withIncludes(files, each, seen)), own].reduce(merged, {});
}

/** Jobs and their tables are merged key by key. A list replaces the earlier one. */
function merged(earlier: Table, later: Table): Table {
  const isTable = (value: unknown): value is Table => typeof value === "object" && !Array.isArray(value);
  const merge = (left: unknown, right: unknown, depth: number): unknown => {
    if (depth === 0 || !isTable(left) || !isTable(right)) return right;
    const entries = Object.entries(asObject(right)).map(([key, value]) => [
      key,
      merge(asObject(left)[key], value, depth - 1),
    ]);
    return { ...left, ...Object.fromEntries(entries) };
  };
  return merge(earlier, later, 3) as Table;
}

function runsForChanges(job: Table, rules: Table[], env: Variables): boolean {
  const only = asList(tableAt(job, "only").refs ?? job.only).map(asText);
  if (only.length > 0 && only.every((ref) => /^(tags|schedules|web|triggers|api)\b/.test(ref))) return false;
  const starts = ({ when = job.when }: Table): boolean => !/^(never|manual|on_failure)$/.test(asText(when));
  if (rules.length === 0) return starts(job);
  return PIPELINES.some((pipeline) => {
    for (const rule of rules) {
      // But for its variables, quotes and patterns, a rule is written like one of GitHub's conditions.
      const condition = asText(rule.if)
        .replace(/\$\{?(\w+)\}?/g, "env.$1")
        .replaceAll('"', "'");
      const needsTag = /^env\.CI_COMMIT_TAG\s*=~[^|]*$/.test(condition);
      const matches = condition === "" || (!needsTag && holds(condition, { env: { ...env, ...pipeline } }));
      if (matches === true || (matches === null && starts(rule))) return starts(rule);
    }
    return false;
  });
}

function variablesOf(table: unknown): Variables {
  return mapTexts(
    Object.fromEntries(Object.entries(asObject(table)).map(([name, value]) => [name, asObject(value).value ?? value])),
  );
}

/** A service gets the job's variables, and is reached by its aliases or by its image's name. */
function serviceOf(written: unknown, env: Variables, fill: (text: string) => string): CiService {
  const service = asObject(written);
  const image = fill(asText(service.name ?? written));
  const hosts = [...asText(service.alias).split(/[\s,]+/), image.replace(/[:@].*/, "").replaceAll("/", "-")];
  return { hosts: hosts.filter(Boolean), image, env: { ...env, ...mapTexts(variablesOf(service.variables), fill) } };
}
