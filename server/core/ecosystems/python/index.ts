import type { Ecosystem } from "../ecosystem";

export const python: Ecosystem = {
  name: "python",
};
