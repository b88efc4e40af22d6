import type { Ecosystem } from "../ecosystem";

export const go: Ecosystem = {
  name: "go",
};
