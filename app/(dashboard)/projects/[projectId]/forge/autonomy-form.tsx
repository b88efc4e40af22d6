import { type ReactNode, useState } from "react";
import { Field, Input, Select, Textarea } from "@/app/_ui/inputs";
import type { Autonomy } from "@/server/core/autonomy/autonomy-settings";
import { Part, type PartProps } from "../settings/part";
import { useProject } from "../use-project";

const LEVELS: Record<Autonomy["level"], { label: string; hint: string }> = {
  "by-hand": { label: "By hand", hint: "A person signs each plan and approves each merge." },
  sign: {
    label: "Sign under a budget",
    hint: "A plan under the budget is signed at once. A person approves each merge.",
  },
  "lights-out": {
    label: "Lights out",
    hint: "Plans under the budget are signed, and a run merges by itself when every gate is green, no finding is open or waived, it is small, and it touches no manifest or sensitive path.",
  },
};

/** A field that the level hides is left out, and so stays as it is. */
const read: PartProps["read"] = ({ text, number, lines }) => {
  const level = text("level") as Autonomy["level"];
  const sensitivePaths = level === "lights-out" ? lines("sensitivePaths") : undefined;
  const autonomy = { level, signTokens: number("signTokens"), mergeLines: number("mergeLines"), sensitivePaths };
  return { settings: { autonomy } };
};

function AutonomyFields({ autonomy }: { autonomy: Autonomy }): ReactNode {
  const [level, setLevel] = useState(autonomy.level);
  return (
    <>
      <Field label="Level" hint={LEVELS[level].hint}>
        <Select
          options={Object.entries(LEVELS).map(([value, { label }]) => [value, label])}
          name="level"
          value={level}
          onValue={setLevel}
        />
      </Field>
      {level !== "by-hand" && (
        <Field
          label="Sign up to this many tokens"
          hint="The sum of the budgets of a plan's issues. Those without one share what is left, and need 500,000 each."
        >
          <Input name="signTokens" type="number" min={1} required defaultValue={autonomy.signTokens} />
        </Field>
      )}
      {level === "lights-out" && (
        <>
          <Field label="Merge up to this many lines" hint="Added and removed, tests included.">
            <Input name="mergeLines" type="number" min={1} required defaultValue={autonomy.mergeLines} />
          </Field>
          <Field label="Sensitive paths" hint="A path or glob on each line. Protected files always count.">
            <Textarea
              name="sensitivePaths"
              rows={5}
              spellCheck={false}
              mono
              defaultValue={autonomy.sensitivePaths.join("\n")}
            />
          </Field>
        </>
      )}
    </>
  );
}

export function AutonomyForm(): ReactNode {
  const { autonomy } = useProject().settings;
  const setBy = autonomy.setBy ? ` Set by ${autonomy.setBy.name}.` : "";
  return (
    <Part title="Autonomy" description={`It applies to runs under way too.${setBy}`} read={read}>
      {({ settings }) => <AutonomyFields autonomy={settings.autonomy} />}
    </Part>
  );
}
