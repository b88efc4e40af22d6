import { namedFunction, ofKind } from "@/server/core/syntax/query";
import type { Patterns } from "../patterns";
import type { SourceRules } from "../source-rules";

export const source: SourceRules = {
  files: /\.java$/,
  grammar: "@ast-grep/lang-java",
  tests: { ...namedFunction("method_declaration"), all: [{ has: { kind: "block" } }] },
  checks: {
    ...ofKind("method_invocation", "object_creation_expression", "assert_statement", "throw_statement"),
    not: { regex: /^((\w+\.)*assert(True\(true\)|False\(false\))|assert true;)$/.source },
  },
  holdsTests: (_, text) => /@(\w*Test|TestFactory|TestTemplate)\b|\bextends TestCase\b/.test(text),
  exportsCode: (text) => /\babstract class\b|^(public )?interface\b|^\s*protected\b/m.test(text),
  riggingSigns: () => [/"(surefire\.(test|real)\.class\.path|org\.gradle\.test\.worker)"|\.startsWith\("org\.junit/],
  inlineTests: null,
  imports: null,
  loadCommand: () => null,
};

export const patterns: Patterns = {
  testFile:
    /(^|\/)src\/(test|it|\w+Test)\/(java|kotlin|groovy|scala)\/(.*\/)?(Test[A-Z]\w*\.kt|\w+(Tests?|IT|Spec)\.(java|kt|groovy|scala))$/,
  testHelper: /(^|\/)src\/(testFixtures|\w+Test|it)\/(java|kotlin|groovy|scala|resources)\//,
  reachesOtherTests: /\b(System\.set(Property|Out|Err)|(Locale|TimeZone)\.setDefault|mockStatic)\(/,
  buildWrapper: /^(mvnw|gradlew)$/,
  noTests: /(No tests to run\.|:test NO-SOURCE)[\s\S]*BUILD SUCCESS/,
  withParameter: /( > \w+)(?:[({][\w$, .[\]]*[)}](?:\[\d+\])*|\[\d+(?::.*)?\])$/s,
};
