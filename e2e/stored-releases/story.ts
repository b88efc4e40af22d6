import { call, steps, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import type { Script } from "@/demo/scripted-model/script";
import { moduleFiles, moduleIssue } from "../support/node-project";

// What every stored release holds. Earlier releases' files depend on these values, so add to them and change none.

/** Stands for the folder of the project's repository. */
export const ORIGIN = "/srv/git/shop";
export const SECRET_KEY = "a-dummy-key-that-seals-only-this-fixture";
export const MODEL_KEY = { baseUrl: "http://127.0.0.1:9/v1", apiKey: "dummy-model-key-0001" };
export const OWNER = { name: "Ada Owner", email: "ada@example.com", password: "a dummy password" };
export const MEMBER = { name: "Ben Member", email: "ben@example.com", password: "another dummy password" };
export const LESSON = "Export the module's name as a constant.";
export const ARTICLE = { slug: "overview", kind: "context" as const, title: "Overview", text: "A shop.", paths: ["."] };
export const AGENT = "---\nname: pricing\ndescription: Builds what concerns prices.\n---\n\nKeep money in cents.\n";

/** Each run's brief is its issue's key, and by its name says where the run was left. */
export const RUNS = ["merged", "cancelled", "unsigned", "ready", "halfway"] as const;

const planner: Script = ({ prompt }) =>
  submitPlan([moduleIssue(RUNS.find((key) => prompt.includes(`# Add ${key}`)) ?? "unknown")]);

const coder: Script = (request) => {
  const { issue = "", attempt } = request;
  const { [`src/${issue}.js`]: source, ...tests } = moduleFiles(issue);
  const write = call("bash", { command: `echo '${source?.trim()} // attempt ${attempt}' > src/${issue}.js` });
  return steps(write, writeAndSubmit(tests))(request);
};

const reviewer: Script = ({ issue, attempt }) => {
  const slip = { severity: "S2", summary: "No constant.", file: "src/merged.js" };
  return call("submit_review", { findings: issue === "merged" && attempt === 1 ? [slip] : [] });
};

const scribe: Script = ({ tools }) =>
  tools.includes("submit_articles")
    ? call("submit_articles", { articles: [ARTICLE] })
    : call("submit_lessons", {
        lessons: [{ text: LESSON, category: "execution", roles: ["coder"], paths: [], evidence: ["F1"] }],
      });

export const ROLES = { planner, coder, reviewer, scribe };
