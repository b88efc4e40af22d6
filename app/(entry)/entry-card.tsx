import type { ReactNode } from "react";
import { Button } from "@/app/_ui/button";
import { Card } from "@/app/_ui/card";

interface EntryCardProps {
  title: string;
  description: string;
  children: ReactNode;
}

export function EntryCard({ title, description, children }: EntryCardProps): ReactNode {
  return (
    <>
      <title>{title}</title>
      <div className="text-center">
        <h1 className="font-semibold text-xl tracking-tight">{title}</h1>
        <p className="mt-1 text-balance text-muted">{description}</p>
      </div>
      <Card className="grid w-full gap-4 rounded-xl p-6 shadow-xs">{children}</Card>
    </>
  );
}

/** The button stays busy after a success too, while the browser leaves the page. */
export function EntrySubmit({ mutation, label }: { mutation: { status: string }; label: string }): ReactNode {
  const loading = mutation.status === "pending" || mutation.status === "success";
  return (
    <Button type="submit" variant="primary" size="lg" loading={loading} className="w-full">
      {label}
    </Button>
  );
}
