import { NO_TOOLS, type ToolRules } from "../tool-rules";

/** The tools of the remaining languages, and those that belong to no language. */
export const tools: ToolRules = {
  ...NO_TOOLS,
  settingsFiles: [[/^make$/, /^(GNUmakefile|[Mm]akefile)$/]],
  patterns: {
    wrapsRunner: /^(env|exec|time|timeout|xvfb-run)$/,
    launcher: /^(env|exec|run)$/,
    interpreter: /^(sh|bash)$/,
    wellKnown: /^(make|sh|bash)$/,
    taskRunner: /^(sh|bash|zsh|g?make|just|task|rake|composer|xargs|parallel)$/,
    noCheck:
      /^(awk|cat|chmod|cp|curl|cut|date|e?grep|find|head|kill|ln|ls|mkdir|mv|nc|pg_isready|pkill|pwd|redis-cli|rm|rmdir|sed|sleep|sort|tail|tee|touch|tr|uniq|wc|wget|which)$/,
  },
};
