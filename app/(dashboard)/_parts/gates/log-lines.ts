import Anser from "anser";

export interface StyledText {
  text: string;
  className: string;
}

const MAX_LINE = 2_000;

// A terminal's colours map to the theme's, because its black, white and backgrounds would be unreadable here.
const COLOURS: Record<string, string> = {
  red: "text-danger",
  green: "text-success",
  yellow: "text-warning",
  blue: "text-accent",
  cyan: "text-accent",
  magenta: "text-violet",
  black: "text-muted",
};
const DECORATIONS: Record<string, string> = { bold: "font-semibold", italic: "italic", underline: "underline" };

function classOf({ fg, bg, decorations }: Anser.AnserJsonEntry): string {
  const named = (colour: string | null): string | undefined => COLOURS[colour?.replace(/^ansi-(bright-)?/, "") ?? ""];
  const colour = named(bg) ?? named(fg) ?? (decorations.includes("dim") ? "text-muted" : "");
  return [colour, ...decorations.map((name) => DECORATIONS[name])].filter(Boolean).join(" ");
}

/** A terminal's output as lines of coloured text. A line that was drawn over shows as it was left. */
export function logLines(log: string): StyledText[][] {
  const lines: StyledText[][] = [];
  let line: StyledText[] = [];
  let room = MAX_LINE;
  for (const entry of Anser.ansiToJson(log.replace(/\r+\n/g, "\n"), {
    use_classes: true,
    remove_empty: true,
    hyperlinks: true,
  })) {
    const className = classOf(entry);
    for (const piece of entry.content.split(/([\r\n])/)) {
      if (piece === "\n") lines.push(line);
      if (piece === "\n" || piece === "\r") [line, room] = [[], MAX_LINE];
      else if (piece && room >= 0) {
        line.push({ text: piece.length > room ? `${piece.slice(0, room)}…` : piece, className });
        room -= piece.length;
      }
    }
  }
  return line.length > 0 ? [...lines, line] : lines;
}
