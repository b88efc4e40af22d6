import type { Ecosystem } from "../ecosystem";

export const jvm: Ecosystem = {
  name: "jvm",
};
