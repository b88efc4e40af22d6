import type { CiFiles, CiStep } from "./ci-job";
import { readCi } from "./read-ci";

export type CiLanguage = "node" | "python" | "go" | "java" | "bun" | "rust";

/** The actions that install a language, and the input that names its version. */
const ACTIONS: [CiLanguage, action: RegExp, input: string][] = [
  ["node", /\/setup-node$/, "node-version"],
  ["python", /\/setup-(python|uv|pdm|miniconda)$/, "python-version"],
  ["go", /\/setup-go$/, "go-version"],
  ["java", /\/setup-(java|graalvm)$/, "java-version"],
  ["bun", /\/setup-bun$/, "bun-version"],
  ["rust", /[/-]rust-toolchain$|^actions-rs\/toolchain$/, "toolchain"],
];
const IMAGES: [CiLanguage, RegExp][] = [
  ["node", /(?:^|\/)node:(\d[\d.]*|lts)/],
  ["python", /(?:(?:^|\/)python:|\/uv:.*python)(\d[\d.]*)/],
  ["go", /(?:^|\/)(?:golang|go):(\d[\d.]*)/],
  [
    "java",
    /(?:(?:^|\/)(?:openjdk|eclipse-temurin|amazoncorretto):|(?:maven|gradle):.*(?:jdk|temurin|corretto)-?)(\d+)/,
  ],
  ["bun", /(?:^|\/)bun:(\d[\d.]*)/],
  ["rust", /(?:^|\/)rust:(\d[\d.]*)/],
];

/**
 * The versions that CI tests with on Linux, as written there (`20.x`, `lts/*`, `pypy3.10`, `stable`), in order and
 * each once. Jobs that may fail don't count. Where no job that tests names a language, the other jobs' versions do.
 */
export function ciVersions(files: CiFiles): Partial<Record<CiLanguage, string[]>> {
  const found = readCi(files).flatMap(({ image, steps, runsTests }) => {
    if (steps.every(({ mayFail }) => mayFail)) return [];
    const inImage = IMAGES.map(([language, pattern]) => ({ language, version: pattern.exec(image ?? "")?.[1] ?? "" }));
    const named = [...inImage, ...steps.flatMap(versionsIn)].filter(({ version }) => /^[^$]+$/.test(version));
    return named.map((each) => ({ ...each, runsTests }));
  });
  const entries = [...new Set(found.map(({ language }) => language))].map((language) => {
    const all = found.filter((each) => each.language === language);
    const tested = all.filter(({ runsTests }) => runsTests);
    return [language, [...new Set((tested.length > 0 ? tested : all).map(({ version }) => version))]];
  });
  return Object.fromEntries(entries);
}

function versionsIn({ action }: CiStep): { language: CiLanguage; version: string }[] {
  const [language, , input = ""] = ACTIONS.find(([, name]) => name.test(action?.name ?? "")) ?? [];
  if (!action || !language) return [];
  // One of Rust's actions has a branch for each toolchain.
  const inBranch = language === "rust" && /^(stable|beta|nightly|1\.\d+)/.test(action.version) ? action.version : "";
  return (action.inputs[input] ?? inBranch).split("\n").map((line) => ({ language, version: line.trim() }));
}
