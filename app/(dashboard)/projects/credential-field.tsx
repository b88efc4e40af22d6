import type { ReactNode } from "react";
import type { Fields } from "@/app/_ui/form";
import { Field, SecretInput, Textarea } from "@/app/_ui/inputs";

export function readCredential({ optional }: Fields): { token?: string; sshKey?: string } {
  return { token: optional("token"), sshKey: optional("sshKey") };
}

/** Asks for what this kind of origin takes: a token, a key or, for a path, nothing. */
export function CredentialField({ origin, replacing }: { origin: string; replacing?: boolean }): ReactNode {
  const hint = replacing
    ? "Enter one to replace what is stored."
    : "Needed to push, and to read a private repository. Stored encrypted.";
  if (/^\s*https?:/i.test(origin)) {
    return (
      <Field label="Access token" hint={hint}>
        <SecretInput name="token" />
      </Field>
    );
  }
  if (!/^\s*(ssh:|[^/\s]+@[^/\s]+:)/i.test(origin)) return null;
  return (
    <Field label="Private SSH key" hint={hint}>
      <Textarea name="sshKey" autoComplete="off" spellCheck={false} mono />
    </Field>
  );
}
