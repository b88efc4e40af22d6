import type { Ecosystem } from "../ecosystem";

export const node: Ecosystem = {
  name: "node",
};
