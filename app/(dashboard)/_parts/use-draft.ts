import { useState } from "react";
import { useMe } from "@/app/_lib/use-me";

/** State that survives a reload, in this browser and for this person. Null clears it. */
export function useDraft<Draft>(name: string, empty: Draft): [Draft, (draft: Draft | null) => void] {
  const key = `millwright:${useMe().id}:${name}`;
  const [draft, setDraft] = useState<Draft>(() => JSON.parse(localStorage.getItem(key) ?? "null") ?? empty);
  const save = (next: Draft | null): void => {
    setDraft(next ?? empty);
    if (next === null) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(next));
  };
  return [draft, save];
}
