import type { ComponentProps, ReactNode } from "react";
import { sentence } from "@/app/_lib/format";
import { Select } from "@/app/_ui/inputs";
import { ISSUE_KINDS } from "./contract-text";

export function KindSelect(props: ComponentProps<typeof Select>): ReactNode {
  return <Select options={ISSUE_KINDS.map((kind) => [kind, sentence(kind)])} {...props} />;
}
