import { byAttempt, byIssue, byRole, call, steps, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import type { Script, ScriptedAnswer } from "@/demo/scripted-model/script";
import { moduleFiles, moduleIssue, NODE_SETTINGS, nodeRepo } from "../support/node-project";

/** Names a brief in every request that is made for it. */
export const LABEL = /Brief-\d+/;

// A call that is cut off settles at its reservation, so enough faults would spend the default budgets.
const SETTINGS = `setup: mkdir -p node_modules/vendor && echo 'module.exports = 1' > node_modules/vendor/index.js
limits: { runTokens: 100000000, issueTokens: 100000000 }
${NODE_SETTINGS}`;

export function briefRepo(): Promise<string> {
  return nodeRepo({ "millwright.yml": SETTINGS });
}

function writes(files: Record<string, string>): ScriptedAnswer {
  return { calls: writeAndSubmit(files).calls?.slice(0, -1) };
}

/** Carried out twice, or not at all, it gives another tree. It also leaves a process for the sandbox to end. */
function append(key: string): ScriptedAnswer {
  const command = `sleep 600 >/dev/null 2>&1 & node -e 'require("vendor")' && sleep 0.3 && echo '// once' >> src/${key}.js`;
  return call("bash", { command });
}

function editAndSubmit(key: string, oldText: string, newText: string): ScriptedAnswer {
  const edit = { tool: "edit", input: { path: `src/${key}.js`, oldText, newText } };
  return { calls: [edit, { tool: "submit_work", input: { summary: "Done." } }] };
}

function build(key: string, uses: string[], ending: string): Script {
  return steps(writes(moduleFiles(key, uses)), append(key), editAndSubmit(key, "// once", ending));
}

/** Four issues in a diamond. A red gate sends `left` back once, and the reviewer sends `right` back once. */
export const briefScript: Script = (request) => {
  const [label] = JSON.stringify(request.messages).match(LABEL) ?? [];
  const issue = (key: string, dependsOn: string[]): ReturnType<typeof moduleIssue> =>
    moduleIssue(key, { dependsOn, objective: `Build ${key} for ${label}.` });
  const objects = request.issue === "right" && request.prompt.includes("// rough");
  const finding = { severity: "S2", summary: `${label} is rough.`, file: "src/right.js" };
  return byRole({
    planner: submitPlan([
      issue("root", []),
      issue("left", ["root"]),
      issue("right", ["root"]),
      issue("top", ["left", "right"]),
    ]),
    coder: byIssue({
      root: build("root", [], "// root"),
      left: byAttempt(
        build("left", ["root"], "module.exports = 0;"),
        steps(append("left"), editAndSubmit("left", "module.exports = 0;", "// mended")),
      ),
      right: byAttempt(build("right", ["root"], "// rough"), editAndSubmit("right", "// rough", "// smooth")),
      top: build("top", ["left", "right"], "// top"),
    }),
    reviewer: steps(
      call("read", { path: "src/first.js" }),
      call("submit_review", { findings: objects ? [finding] : [] }),
    ),
  })(request);
};
