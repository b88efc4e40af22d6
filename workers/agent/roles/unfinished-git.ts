import { exchangesOf } from "../conversation";
import type { AgentTask } from "../task";
import type { ToolContext } from "../tools/tool";
import { HELD_BACK, holdingBack } from "./hold-back";
import { bullets } from "./sections";

/** Each command succeeds where git may have left the files other than the agent means to hand them in. */
const SIGNS = [
  {
    command: "[ -s .git/logs/refs/stash ]",
    warning: "What is in `git stash` will be lost. Pop it if it belongs to your work.",
  },
  {
    command: "git merge-base --is-ancestor refs/base HEAD; [ $? = 1 ]",
    warning:
      "HEAD is on a commit that lacks `base`, as after a checkout, a reset or a bisect. Handing in its files would undo all that came after it.",
  },
  {
    command: "grep -qs ^/workspace/ .git/worktrees/*/gitdir",
    warning: "A git worktree lies within /workspace, and its files would be committed. Use `git worktree remove`.",
  },
];

/** Each warning is given once. It is only advice, since nothing in the agent's repository is trusted. */
async function unfinishedGit({ workspace, turns, signal }: ToolContext): Promise<string> {
  const calls = exchangesOf(turns).flatMap((exchange) => exchange.calls);
  // Most work never mentions git, and need not wait for this.
  if (!calls.some(({ call }) => /git\b/.test(JSON.stringify(call.input)))) return "";
  const command = SIGNS.map((sign, index) => `${sign.command} && echo sign-${index}`).join("\n");
  const { output } = await (await workspace()).exec({ command, timeoutMs: 30_000, signal });
  const given = turns.flatMap((turn) =>
    turn.kind === "result" && turn.output.startsWith(HELD_BACK) ? turn.output : [],
  );
  const found = SIGNS.filter((_, index) => output.includes(`sign-${index}`)).map(({ warning }) => warning);
  return bullets(found.filter((warning) => !given.some((text) => text.includes(warning))));
}

/** For the roles whose files are kept. */
export function withGitWarnings<Ending>(task: AgentTask<Ending>): AgentTask<Ending> {
  return holdingBack(task, unfinishedGit);
}
