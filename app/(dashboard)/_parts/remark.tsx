import type { ReactNode } from "react";
import { Avatar } from "@/app/_ui/avatar";
import { Markdown } from "@/app/_ui/markdown";
import { Time } from "@/app/_ui/time";

interface RemarkItemProps {
  name: string;
  at: number;
  note?: ReactNode;
  text: string;
}

export function RemarkItem({ name, at, note, text }: RemarkItemProps): ReactNode {
  return (
    <li className="flex gap-2.5">
      <Avatar name={name} />
      <div className="min-w-0 flex-1">
        <p className="pt-0.5 caption">
          <span className="font-medium text-fg text-sm">{name}</span> {note} · <Time at={at} />
        </p>
        <Markdown>{text}</Markdown>
      </div>
    </li>
  );
}
