/** A researcher's or a designer's answer. */
export interface Note {
  role: "researcher" | "designer";
  question: string;
  text: string;
}
