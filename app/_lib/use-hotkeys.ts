import { useEffect, useEffectEvent } from "react";

const SEQUENCE_MS = 1_500;
/** The moment at which `g` began a sequence, and the key press that ended it. */
let sequence: { beganAt: number; end?: KeyboardEvent } = { beganAt: -Infinity };

function nameOf(event: KeyboardEvent): string | null {
  if (event.altKey || event.isComposing) return null;
  if (event.metaKey || event.ctrlKey) return `mod+${event.key.toLowerCase()}`;
  const busy = "input, textarea, select, [contenteditable], [role=dialog], [role=alertdialog], [role=menu]";
  if (event.target instanceof Element && event.target.closest(busy)) return null;
  if (event.key === "g") {
    sequence.beganAt = event.timeStamp;
    return null;
  }
  if (event.timeStamp - sequence.beganAt < SEQUENCE_MS) sequence = { beganAt: -Infinity, end: event };
  return sequence.end === event ? `g ${event.key}` : event.key;
}

/** Keys are named `c`, `g r` or `mod+enter`. Only those with `mod` act while a person types or a dialog is open. */
export function useHotkeys(actions: Record<string, (() => void) | undefined>): void {
  const onKey = useEffectEvent((event: KeyboardEvent): void => {
    const action = actions[nameOf(event) ?? ""];
    if (!action || event.defaultPrevented) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => onKey(event);
    document.addEventListener("keydown", listener);
    return () => document.removeEventListener("keydown", listener);
  }, []);
}
