import type { ReactNode } from "react";
import type { Fields } from "@/app/_ui/form";
import { Field, Input, Textarea } from "@/app/_ui/inputs";
import type { Contract } from "@/server/core/run/plan/contract";

/** The part of a contract's form that says who builds it, and with what help. */
export function HelpFields({ contract }: { contract?: Contract }): ReactNode {
  return (
    <>
      <Field label="Specialist" className="sm:col-span-2">
        <Input name="agent" placeholder="The project's coder" defaultValue={contract?.agent} />
      </Field>
      <Field label="Articles" className="sm:col-span-2">
        <Input name="articles" placeholder="Names" defaultValue={contract?.articles?.join(", ")} />
      </Field>
      {(["researcher", "designer"] as const).map((role) => (
        <Field key={role} label={`Ask a ${role} first`} className="sm:col-span-2">
          <Textarea name={role} rows={2} defaultValue={contract?.ahead?.[role]} />
        </Field>
      ))}
    </>
  );
}

export function readHelp({ text, list }: Fields): Pick<Contract, "agent" | "articles" | "ahead"> {
  const [agent, researcher, designer] = ["agent", "researcher", "designer"].map((name) => text(name).trim());
  const articles = list("articles");
  return {
    ...(agent && { agent }),
    ...(articles.length > 0 && { articles }),
    ...((researcher || designer) && { ahead: { ...(researcher && { researcher }), ...(designer && { designer }) } }),
  };
}
