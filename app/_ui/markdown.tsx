import { memo, type ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { cn } from "@/app/_lib/cn";

function OutsideLink({ href, children }: { href?: string; children?: ReactNode }): ReactNode {
  if (!href) return children;
  return (
    <a href={href} target="_blank" rel="noreferrer nofollow" className="link">
      {children}
    </a>
  );
}

const COMPONENTS: Components = {
  a: OutsideLink,
  // Loading an image would tell its host whatever a model put in the address.
  img: ({ src, alt }) => <OutsideLink href={src?.toString()}>{alt ? `Image: ${alt}` : "Image"}</OutsideLink>,
  input: ({ checked }) => (checked ? "☑" : "☐"),
};

/** Keeps only addresses that name their site: a relative one means a file of the repository, not a page here. */
function safeUrl(url: string): string | undefined {
  return /^(https?:\/\/|mailto:)/i.test(url) ? url : undefined;
}

/** For text from anyone: HTML shows as text, and images as links. */
export const Markdown = memo(function Markdown({
  children,
  className,
}: {
  children: string;
  className?: string;
}): ReactNode {
  return (
    <div className={cn("markdown", className)}>
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={COMPONENTS} urlTransform={safeUrl}>
        {children}
      </ReactMarkdown>
    </div>
  );
});
