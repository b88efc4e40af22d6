import { cva, type VariantProps } from "class-variance-authority";
import { LoaderCircle, type LucideIcon } from "lucide-react";
import Link from "next/link";
import type { ComponentProps, ReactNode } from "react";
import { cn } from "@/app/_lib/cn";
import { Tooltip } from "./tooltip";

const style = cva(
  "inline-flex shrink-0 select-none items-center justify-center gap-1.5 whitespace-nowrap rounded-md font-medium transition-colors disabled:opacity-50",
  {
    variants: {
      variant: {
        primary: "bg-primary text-white shadow-xs hover:brightness-95",
        secondary: "border border-line-strong bg-raised shadow-xs hover:bg-hover",
        ghost: "text-muted hover:bg-hover hover:text-fg",
        danger: "border border-danger/40 bg-raised text-danger shadow-xs hover:bg-danger/10",
      },
      size: { sm: "h-7 px-2.5 text-xs [&_svg]:size-3.5", md: "h-8 px-3", lg: "h-9 px-4" },
    },
    defaultVariants: { variant: "secondary", size: "md" },
  },
);

type Look = VariantProps<typeof style> & { icon?: LucideIcon };
type ButtonLinkProps = ComponentProps<typeof Link> & Look;
export type ButtonProps = ComponentProps<"button"> & Look & { loading?: boolean };
type IconButtonProps = ButtonProps & { label: string; icon: LucideIcon };

export function Button({ variant, size, icon: Icon, loading, className, children, ...props }: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      {...props}
      disabled={props.disabled || loading}
      className={cn(style({ variant, size }), className)}
    >
      {loading ? <LoaderCircle className="animate-spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function ButtonLink({ variant, size, icon: Icon, className, children, ...props }: ButtonLinkProps): ReactNode {
  return (
    <Link {...props} className={cn(style({ variant, size }), className)}>
      {Icon && <Icon />}
      {children}
    </Link>
  );
}

export function IconButton({ label, className, ...props }: IconButtonProps): ReactNode {
  return (
    <Tooltip content={label}>
      <Button variant="ghost" aria-label={label} {...props} className={cn("aspect-square px-0", className)} />
    </Tooltip>
  );
}
