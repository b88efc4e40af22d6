export { formatDuration, formatPercent, formatUsd, plural } from "@/server/core/text/format";

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

export function formatCount(count: number): string {
  return compact.format(count);
}

export function formatBytes(bytes: number): string {
  return bytes >= 1e9 ? `${(bytes / 1e9).toFixed(1)} GB` : `${Math.round(bytes / 1e6)} MB`;
}

/** `needs-human` as `Needs human`. */
export function sentence(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replace(/[-_.]/g, " ");
}
