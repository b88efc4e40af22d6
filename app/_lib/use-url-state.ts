import { useSearchParams } from "next/navigation";
import { useCallback } from "react";

/** State that lives in the address, so that a link or a reload shows the same view. */
export function useUrlState(name: string, fallback = ""): [string, (value: string) => void] {
  const value = useSearchParams().get(name) ?? fallback;
  const setValue = useCallback(
    (next: string): void => {
      const url = new URL(location.href);
      if (next === fallback) url.searchParams.delete(name);
      else url.searchParams.set(name, next);
      history.replaceState(null, "", url);
    },
    [name, fallback],
  );
  return [value, setValue];
}
