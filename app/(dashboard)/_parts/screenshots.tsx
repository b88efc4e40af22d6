import type { ReactNode } from "react";
import { NewTabLink } from "./text";

/** Each shows its top at one height, whatever its shape, and links to the whole of it. */
export function Screenshots({ shots }: { shots: { name: string; path: string }[] }): ReactNode {
  return (
    <div className="flex flex-wrap items-start gap-2 empty:hidden">
      {shots.map(({ name, path }) => (
        <NewTabLink
          key={name + path}
          href={path}
          className="grid max-w-full justify-items-start gap-1 caption hover:text-fg"
        >
          {/* biome-ignore lint/performance/noImgElement: it is served as it is, behind a login */}
          <img
            src={path}
            alt={`Screenshot of ${name}`}
            loading="lazy"
            className="max-h-52 min-w-32 max-w-full rounded-md border object-cover object-top"
          />
          <span className="wrap-anywhere max-w-72" aria-hidden>
            {name}
          </span>
        </NewTabLink>
      ))}
    </div>
  );
}
