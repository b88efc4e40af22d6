import type { Ecosystem } from "../ecosystem";

export const rust: Ecosystem = {
  name: "rust",
};
