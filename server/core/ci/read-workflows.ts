import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Variables } from "@/server/core/ecosystems/ecosystem";
import { baseName } from "@/server/core/ecosystems/paths";
import { asObject, tableAt } from "@/server/core/ecosystems/read-config";
import {
  asList,
  asText,
  type CiFiles,
  type CiJob,
  type CiStep,
  combinationsOf,
  isNamedForOtherWork,
  jobIfMalformed,
  MAX_COMBINATIONS,
  MAX_JOBS,
  MAX_NESTING,
  MAX_STEPS,
  mapTexts,
  readYaml,
  SECRET_VALUE,
  unreadJob,
} from "./ci-job";
import { type Contexts, fillIn, holds, resolveValue } from "./expressions";

export const WORKFLOW_FILE = /^\.(github|gitea|forgejo)\/workflows\/[^/]+\.ya?ml$/;
export const ACTION_FILE = /(^|\/)action\.ya?ml$/;

const OTHER_SYSTEM = /windows|mac-?os|\bwin\b|osx|darwin|bsd|\barm|aarch64/i;
/** These only raise a rate limit, or upload a report or a cache, so a step works without them. */
const OPTIONAL_SECRET = /^(GITHUB|GH)_TOKEN$|^(CODECOV|COVERALLS|TURBO|NX|SONAR|DEVELOCITY|GRADLE_ENTERPRISE)_/;
/** Where pull requests start such a workflow, it often checks the change first. */
const DELIVERS_AFTER_CHECKS = /^(deploy|release|publish|cd)\w*\.ya?ml$/i;
const CHECKING_JOB = /test|jest|lint|check/i;
const MAX_WORKFLOWS = 100;
/** Steps that are read in all, since actions that call each other multiply. */
const MAX_WORK = 20_000;

type Table = Record<string, unknown>;
interface Reader {
  yaml(path: string): Table;
  /** Counts one piece of work, and says whether there was room for it. */
  spend(): boolean;
}
/** One set of contexts for each event that starts the workflow. The first fills in expressions. */
type Scopes = [Contexts, ...Contexts[]];

/** The jobs of GitHub's, Gitea's and Forgejo's workflows. */
export function readWorkflows(files: CiFiles): CiJob[] {
  const parsed = new Map<string, Table>();
  let work = 0;
  const reader: Reader = {
    yaml: (path) => parsed.get(path) ?? (parsed.set(path, readYaml(files, path)).get(path) as Table),
    spend: () => work++ < MAX_WORK,
  };
  return files.paths
    .filter((path) => WORKFLOW_FILE.test(path))
    .slice(0, MAX_WORKFLOWS)
    .flatMap((path) => {
      const isOtherWork = isNamedForOtherWork(baseName(path));
      if (isOtherWork && !DELIVERS_AFTER_CHECKS.test(baseName(path))) return [];
      const [first, ...others] = eventsOf(reader.yaml(path).on).map((github) => ({
        github,
        gitea: github,
        forgejo: github,
        runner: { os: "Linux", arch: "X64", temp: "/tmp" },
        inputs: {},
      }));
      if (isOtherWork) {
        const jobs = first?.github.event_name === "pull_request" ? jobsOf(reader, path, [first], 0) : [];
        return jobs.filter(({ name }) => CHECKING_JOB.test(name));
      }
      return first ? jobsOf(reader, path, [first, ...others], 0) : jobIfMalformed(files, path, reader.yaml(path));
    })
    .slice(0, MAX_JOBS);
}

/** What `github` holds in each event by which an ordinary change starts the workflow. */
function eventsOf(on: unknown): Table[] {
  const events =
    typeof on === "object" && !Array.isArray(on)
      ? asObject(on)
      : Object.fromEntries(asList(on).map((name) => [asText(name), ""]));
  const push = tableAt(events, "push");
  const isForTags = "tags" in push && !("branches" in push || "branches-ignore" in push);
  const types = asList(tableAt(events, "pull_request").types);
  const isForChanges = types.length === 0 || types.includes("synchronize") || types.includes("opened");
  const branch = asText(asList(push.branches)[0]) || "change";
  return [
    ...("pull_request" in events && isForChanges ? [{ event_name: "pull_request", ref: "refs/pull/1/merge" }] : []),
    ...("push" in events && !isForTags ? [{ event_name: "push", ref: `refs/heads/${branch}` }] : []),
    ...("merge_group" in events ? [{ event_name: "merge_group", ref: "refs/heads/queue" }] : []),
  ].map((event) => ({ ...event, ref_type: "branch", actor: "person" }));
}

function jobsOf(reader: Reader, path: string, outer: Scopes, depth: number): CiJob[] {
  const workflow = reader.yaml(path);
  const sharedEnv = filled(workflow.env, outer[0]);
  return Object.entries(asObject(workflow.jobs)).flatMap(([name, value]) => {
    const job = asObject(value);
    if (isNamedForOtherWork(name) || job.environment) return [];
    return matrixOf(tableAt(job, "strategy").matrix, outer[0]).flatMap((matrix): CiJob[] => {
      const env = { ...sharedEnv, ...filled(job.env, { ...outer[0], matrix, env: sharedEnv }) };
      const scopes = withContexts(outer, { matrix, env });
      const fill = (text: unknown): string => fillIn(asText(text), scopes[0]);
      if (!reader.spend() || !mayRun(job, scopes)) return [];
      const called = /^\.\/(.+)/.exec(asText(job.uses))?.[1];
      if (called) {
        const inputs = inputsFor(tableAt(reader.yaml(called), "on", "workflow_call"), job, scopes[0]);
        const isRead = depth < MAX_NESTING && !isNamedForOtherWork(baseName(called));
        return isRead ? jobsOf(reader, called, withContexts(outer, { inputs }), depth + 1) : [];
      }
      if (job.uses) {
        const reason = "It is described in another repository, so its checks are unknown.";
        return [unreadJob(path, name, { source: asText(job.uses).replace(/@.*/, ""), reason })];
      }
      const labels = asList(tableAt(job, "runs-on").labels ?? job["runs-on"]);
      if (labels.some((label) => OTHER_SYSTEM.test(fill(label)))) return [];
      const defaults = { ...tableAt(workflow, "defaults", "run"), ...tableAt(job, "defaults", "run") };
      const steps = stepsOf(
        reader,
        job.steps,
        scopes,
        { ...filled(tableAt(job, "container").env, scopes[0]), ...env },
        defaults,
        depth,
      );
      const isOptional = holds(asText(job["continue-on-error"]), scopes[0]) === true;
      const services = Object.entries(asObject(job.services)).map(([host, service]) => ({
        hosts: [host],
        image: fill(asObject(service).image ?? service),
        env: filled(asObject(service).env, scopes[0]),
        ports: asList(asObject(service).ports).map(fill),
      }));
      return [
        {
          workflow: path,
          name,
          image: fill(tableAt(job, "container").image ?? job.container) || null,
          services: services.filter(({ image }) => image),
          steps: steps.map((step) => ({ ...step, mayFail: step.mayFail || isOptional })),
        },
      ];
    });
  });
}

function stepsOf(
  reader: Reader,
  list: unknown,
  scopes: Scopes,
  outerEnv: Variables,
  defaults: Table,
  depth: number,
): CiStep[] {
  return asList(list)
    .slice(0, MAX_STEPS)
    .map(asObject)
    .flatMap((step): CiStep[] => {
      if (!reader.spend() || !mayRun(step, scopes)) return [];
      const ownEnv = filled(step.env, scopes[0]);
      const env = { ...outerEnv, ...ownEnv };
      const contexts = { ...scopes[0], env };
      const [name = "", version = ""] = fillIn(asText(step.uses), contexts).split("@");
      if (name.startsWith("./")) {
        const action = {
          ...reader.yaml(posix.join(name, "action.yaml")),
          ...reader.yaml(posix.join(name, "action.yml")),
        };
        const inner = withContexts(scopes, { env, inputs: inputsFor(action, step, contexts) });
        return depth < MAX_NESTING ? stepsOf(reader, tableAt(action, "runs").steps, inner, env, {}, depth + 1) : [];
      }
      if (!name && !/^$|\b(ba|z)?sh\b/.test(asText(step.shell ?? defaults.shell))) return [];
      const run = fillIn(asText(step.run), contexts);
      const inputs = filled(step.with, contexts);
      const folder = name
        ? inputs["working-directory"]
        : asText(step["working-directory"] ?? defaults["working-directory"]);
      const secrets = Object.keys(env).filter((key) => env[key]?.includes(SECRET_VALUE) && !OPTIONAL_SECRET.test(key));
      return [
        {
          run,
          action: name ? { name: name.replace(/^https:\/\/[^/]+\//, "").toLowerCase(), version, inputs } : null,
          folder: fillIn((folder ?? "").replace(/^\$\{\{\s*github\.workspace\s*\}\}/, "."), contexts),
          env,
          needsSecret: run.includes(SECRET_VALUE) || secrets.some((key) => key in ownEnv || run.includes(key)),
          mayFail: holds(asText(step["continue-on-error"]), contexts) === true,
        },
      ];
    });
}

/** The sets of values that a matrix gives. Null stands for a matrix that an earlier job computes. */
function matrixOf(written: unknown, contexts: Contexts): (Table | null)[] {
  const matrix = resolveValue(written, contexts);
  if (typeof matrix === "string") return [null];
  const entries = Object.entries(asObject(matrix)).map(([key, value]) => [key, resolveValue(value, contexts)]);
  const { include, exclude, ...lists } = Object.fromEntries(entries) as Table;
  if (typeof include === "string") return [null];
  const agrees = (values: Table, entry: unknown, keys: (key: string) => boolean): boolean =>
    Object.entries(asObject(entry)).every(([key, value]) => !keys(key) || isDeepStrictEqual(values[key], value));
  const tables = (list: unknown): Table[] => asList(list).slice(0, MAX_COMBINATIONS).map(asObject);
  const all = Object.keys(lists).length > 0 ? combinationsOf(lists) : [];
  const kept = all.filter((values) => !tables(exclude).some((entry) => agrees(values, entry, () => true)));
  const added = tables(include).filter((entry) => {
    const extended = kept.filter((values) => agrees(values, entry, (key) => key in lists));
    for (const values of extended) Object.assign(values, entry);
    return extended.length === 0;
  });
  const isForOtherSystem = (values: Table): boolean => OTHER_SYSTEM.test(asText(values.os));
  const found = [...kept, ...added];
  return found.length > 0 ? found.filter((values) => !isForOtherSystem(values)).slice(0, MAX_COMBINATIONS) : [{}];
}

function inputsFor(called: Table, caller: Table, contexts: Contexts): Variables {
  const defaults = Object.entries(asObject(called.inputs)).map(([name, input]) => [name, asObject(input).default]);
  return filled({ ...Object.fromEntries(defaults), ...asObject(caller.with) }, contexts);
}

function mayRun(jobOrStep: Table, scopes: Scopes): boolean {
  const condition = asText(jobOrStep.if);
  return condition === "" || scopes.some((contexts) => holds(condition, contexts) !== false);
}

function withContexts(scopes: Scopes, more: Contexts): Scopes {
  return scopes.map((contexts) => ({ ...contexts, ...more })) as Scopes;
}

function filled(table: unknown, contexts: Contexts): Variables {
  return mapTexts(table, (text) => fillIn(text, contexts));
}
