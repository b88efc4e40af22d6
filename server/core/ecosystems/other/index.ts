import type { Ecosystem } from "../ecosystem";

export const other: Ecosystem = {
  name: "other",
};
