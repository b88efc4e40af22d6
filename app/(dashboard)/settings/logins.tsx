import { useQuery } from "@tanstack/react-query";
import { Laptop, Smartphone } from "lucide-react";
import type { ReactNode } from "react";
import { act, trpc, trpcClient } from "@/app/_lib/trpc";
import { Badge } from "@/app/_ui/badge";
import { Button } from "@/app/_ui/button";
import { Section } from "@/app/_ui/card";
import { LoadedRows, Row } from "@/app/_ui/rows";
import { Time } from "@/app/_ui/time";

const METHODS: Record<string, string> = { password: "a password", github: "GitHub", oidc: "single sign-on" };

function device(userAgent: string): string {
  const first = (names: string[]): string | undefined => names.find((name) => userAgent.includes(name));
  const browser = first(["Firefox", "Edg", "Chrome", "Safari"])?.replace("Edg", "Edge") ?? "A browser";
  const system = first(["iPhone", "iPad", "Android", "Windows", "Mac", "Linux"]);
  return system ? `${browser} on ${system}` : browser;
}

export function Logins(): ReactNode {
  const revoke = (id: string): void => act(trpcClient.account.revokeLogin.mutate({ id }), "That browser is signed out");
  return (
    <Section title="Logins" description="The browsers in which you are signed in.">
      <LoadedRows query={useQuery(trpc.account.logins.queryOptions())}>
        {({ id, userAgent, method, createdAt, current }) => (
          <Row
            key={id}
            icon={userAgent.includes("Mobile") ? Smartphone : Laptop}
            title={device(userAgent)}
            detail={
              <>
                Signed in <Time at={createdAt} /> with {METHODS[method]}
              </>
            }
          >
            {current ? (
              <Badge tone="success">This browser</Badge>
            ) : (
              <Button size="sm" onClick={() => revoke(id)}>
                Sign out
              </Button>
            )}
          </Row>
        )}
      </LoadedRows>
    </Section>
  );
}
