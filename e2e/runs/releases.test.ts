import { expect, test } from "vitest";
import { git } from "../support/git-fixture";
import { inflectionRelease, qsRelease } from "../support/releases";
import { briefFile, homeWithModel } from "../support/run-brief";

const RELEASES = [
  { name: "qs 6.12.3", prepare: qsRelease, provider: "anthropic", command: "tests-only", atLeast: 200 },
  { name: "inflection 0.3.1", prepare: inflectionRelease, provider: "openai", command: "pytest", atLeast: 400 },
];

// qs takes a minute to install.
test.for(process.env.ALL_RELEASES ? RELEASES : RELEASES.slice(1))(
  "$name gets its next release's change, after a broken first try",
  { timeout: 400_000 },
  async ({ prepare, provider, command, atLeast }) => {
    const { repo, brief, script, after } = await prepare();
    const { model, home, events } = await homeWithModel(script, provider);
    const { exitCode, stdout, stderr } = await home.run([
      "run",
      "--repo",
      repo,
      "--brief",
      await briefFile(brief),
      "--yes",
      "--json",
    ]);
    expect(exitCode, stderr).toBe(0);
    const { runId, branch, ...outcome } = JSON.parse(stdout);
    const { inputTokens, outputTokens } = model.usage;
    expect(outcome).toMatchObject({
      status: "ready",
      issues: [{ status: "merged", attempts: 2 }],
      usage: { inputTokens, outputTokens },
    });
    expect((await git(repo, "diff", "--name-only", "main", branch)).split("\n")).toEqual(Object.keys(after));
    for (const [path, text] of Object.entries(after))
      expect(await git(repo, "show", `${branch}:${path}`)).toBe(text.trim());

    const log = await events(runId);
    const suite = log
      .find(({ type }) => type === "plan.signed")
      .data.settings.gates.find(({ run }) => run.includes(command));
    const validations = log.flatMap(({ data }) =>
      data.validation?.gate === suite.name && data.validation.purpose === "gate" ? [data.validation] : [],
    );
    // The train runs beside the attempt's own gates, so it may see the broken try too, and either may report last.
    expect(validations.map(({ status }) => status).join()).toMatch(/^passed,(failed,){1,2}passed,passed$/);
    const head = await git(repo, "rev-parse", branch);
    const onHead = validations.find(({ commit }) => commit === head);
    expect(onHead.status).toBe("passed");
    expect(onHead.counts.passed).toBeGreaterThan(Math.max(atLeast, validations[0].counts.passed));
    expect(log.findLast(({ type }) => type === "attempt.checked").data.checks.proof.red.status).toBe("proven");
  },
);
