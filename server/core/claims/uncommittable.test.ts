import { expect, test } from "vitest";
import { uncommittableClaims } from "./uncommittable";

const MODES = { "vendor/lib": "160000", link: "120000", "old.psd": "100644" };
const repository = {
  modeAt: (path: string) => MODES[path],
  filterAt: (path: string) => ({ psd: "lfs", ipynb: "nbstripout" })[path.split(".").at(-1)],
};

test.each([
  [["./vendor/lib/**"], "submodule vendor/lib"],
  [["link/a.txt"], "symbolic link link"],
  [["new.psd"], "Git LFS"],
])("the claims %j are refused", (claims, cause) => {
  expect(uncommittableClaims([{ key: "a", claims }], repository)).toEqual([expect.stringContaining(cause)]);
});

test.each([
  ["a folder that holds a submodule", ["vendor/**"]],
  ["removing a submodule", ["vendor/lib", ".gitmodules"]],
  ["making a link a folder", ["link", "link/a.txt"]],
  ["moving an LFS file", ["old.psd", "new.psd"]],
  ["taking a path out of LFS", [".gitattributes", "new.psd"]],
  ["a notebook", ["a.ipynb"]],
])("%s can be planned", (_, claims) => {
  expect(uncommittableClaims([{ key: "a", claims }], repository)).toEqual([]);
});
