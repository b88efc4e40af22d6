import { useQuery } from "@tanstack/react-query";
import { signIn } from "next-auth/react";
import type { ReactNode } from "react";
import { trpc } from "@/app/_lib/trpc";
import { Button } from "@/app/_ui/button";

/** The page that the person was on their way to, if it is one of ours. */
function destination(): string {
  const next = new URLSearchParams(location.search).get("next");
  return next?.startsWith("/") ? location.origin + next : "/";
}

export async function signInWithPassword(credentials: { email: string; password: string }): Promise<void> {
  const result = await signIn("password", { ...credentials, redirect: false, callbackUrl: "/" });
  if (result?.error === "CredentialsSignin") throw new Error("Wrong e-mail address or password.");
  if (!result?.ok || result.error)
    throw new Error(result?.error ?? "Signing in failed. Reload the page and try again.");
  location.replace(destination());
}

export function ProviderButtons(): ReactNode {
  const providers = useQuery(trpc.signIn.options.queryOptions()).data?.providers;
  if (!providers?.length) return null;
  return (
    <div className="grid gap-2">
      <p className="mb-2 flex items-center gap-3 caption before:flex-1 before:border-line before:border-t after:flex-1 after:border-line after:border-t">
        or
      </p>
      {providers.map(({ kind, label }) => (
        <Button key={kind} size="lg" onClick={() => signIn(kind, { callbackUrl: destination() })}>
          Continue with {label}
        </Button>
      ))}
    </div>
  );
}
