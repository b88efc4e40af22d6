const rule = (name, from, to) => ({ name, severity: "error", from, to });

const FEATURE = "^server/(?!core/|platform/)";
const TOOLS = "^workers/(agent|sandbox|gates|git|forge|imports|syntax|scaffold)/";
const packages = (names) => `(^|/)node_modules/(${names})/`;

/** The import rules: app, cli, workers/jobs -> server/<feature> -> server/platform -> server/core. */
export default {
  forbidden: [
    rule("no-cycles", {}, { circular: true }),
    // A sandbox gets its copy of Playwright beside the script that loads it.
    rule("no-unresolved", {}, { couldNotResolve: true, pathNot: "^\\./playwright-core$" }),
    rule("core-imports-only-core", { path: "^server/core/" }, { path: "^(app|cli|workers|server/(?!core/))" }),
    rule(
      "core-does-no-io",
      { path: "^server/core/" },
      {
        path: [
          "^(node:)?(fs|net|https?|child_process|os|dns|tls)(/|$)",
          packages("pg|bullmq|ioredis|@prisma|execa|next|pino"),
        ],
      },
    ),
    rule("work-knows-no-decider", { path: "^server/core/work/" }, { path: "^server/core/(run|chat|scribe)/" }),
    rule("the-runtime-imports-no-job", { path: "^workers/runtime/" }, { path: "^workers/jobs/" }),
    rule("platform-is-below-features", { path: "^server/platform/" }, { path: FEATURE }),
    rule("server-is-below-its-users", { path: "^server/" }, { path: "^(app|cli|workers)/" }),
    rule("app-imports-no-worker", { path: "^(app/|proxy\\.ts)" }, { path: "^(workers|cli)/" }),
    rule("workers-import-no-app", { path: "^workers/" }, { path: "^(app|cli)/" }),
    rule("cli-imports-no-app", { path: "^cli/" }, { path: "^app/" }),
    rule(
      "pages-reach-the-server-through-trpc",
      { path: "^app/", pathNot: ["^app/api/", "/route\\.ts$"] },
      { path: "^server/(?!core/)", dependencyTypesNot: ["type-only"] },
    ),
    rule("tools-are-below-features", { path: TOOLS }, { path: [FEATURE, "^workers/(jobs|runtime)/"] }),
    rule(
      "tools-know-no-database-or-queue",
      { path: TOOLS },
      { path: ["^server/platform/db/", packages("pg|bullmq|ioredis|@prisma")], reachable: true },
    ),
    rule(
      "product-imports-no-test-code",
      { path: "^(app|cli|server|workers)/" },
      { path: "^(e2e|demo|bench|scripts)/" },
    ),
  ],
  options: {
    doNotFollow: { path: ["node_modules", "^server/platform/db/generated/"] },
    exclude: { path: "\\.(test|spec)\\.tsx?$" },
    tsConfig: { fileName: "tsconfig.json" },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: {
      exportsFields: ["exports"],
      conditionNames: ["import", "require", "node", "default", "types"],
    },
  },
};
