import { memo, type ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { cn } from "@/app/_lib/cn";
import { type Attachment, attachmentsIn } from "@/server/core/attachments/attachment";
import { AttachedFile, AttachedImage } from "./attachment-link";

function OutsideLink({ href, children }: { href?: string; children?: ReactNode }): ReactNode {
  if (!href) return children;
  return (
    <a href={href} target="_blank" rel="noreferrer nofollow" className="link">
      {children}
    </a>
  );
}

function attachmentAt(url = ""): Attachment | undefined {
  return attachmentsIn(url).find(({ path }) => path === url);
}

const COMPONENTS: Components = {
  a({ href, children }) {
    const file = attachmentAt(href);
    return file ? (
      <AttachedFile file={file}>{children}</AttachedFile>
    ) : (
      <OutsideLink href={href}>{children}</OutsideLink>
    );
  },
  img({ src, alt }) {
    const file = attachmentAt(src?.toString());
    if (file) return <AttachedImage file={file} alt={alt} />;
    // Loading any other image would tell its host whatever a model put in the address.
    return <OutsideLink href={src?.toString()}>{alt ? `Image: ${alt}` : "Image"}</OutsideLink>;
  },
  input: ({ checked }) => (checked ? "☑" : "☐"),
};

/** Keeps only attachments, and addresses that name their site: any other means a file of the repository, not a page here. */
function safeUrl(url: string): string | undefined {
  return /^(https?:\/\/|mailto:)/i.test(url) || attachmentAt(url) ? url : undefined;
}

const MAX_CHARACTERS = 200_000;
const DEEP_NESTING = /^[ \t]*(?:>[ \t]*|(?:[-*+]|\d+[.)])[ \t]+){40}/m;

/** Null for text that is too long or too deeply nested to draw. */
function draw(text: string): ReactNode {
  if (text.length > MAX_CHARACTERS || DEEP_NESTING.test(text)) return null;
  try {
    return ReactMarkdown({ children: text, remarkPlugins: [remarkGfm], components: COMPONENTS, urlTransform: safeUrl });
  } catch {
    // Thousands of nested emphases overflow the parser's stack.
    return null;
  }
}

interface MarkdownProps {
  children: string;
  className?: string;
  /** For statements about code, where a run of spaces may be the point. Line breaks are then kept too. */
  keepsSpaces?: boolean;
}

/** For text from anyone: HTML shows as text, and images that are not attachments as links. */
export const Markdown = memo(function Markdown({ children, className, keepsSpaces }: MarkdownProps): ReactNode {
  return (
    <div className={cn("markdown", keepsSpaces && "[&_p]:whitespace-pre-wrap", className)}>
      {draw(children) ?? <pre>{children}</pre>}
    </div>
  );
});
