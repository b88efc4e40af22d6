import { expect, test } from "vitest";
import { previewAppOf } from "./preview";
import { repoSettingsSchema } from "./repo-settings";

const appOf = (settings) => previewAppOf(repoSettingsSchema.parse(settings));

test("the app is the one that `preview` names, or else a browser gate's", () => {
  const gates = [{ name: "ui", kind: "browser", run: "npm start", cwd: "my app", url: "http://localhost:4000/shop" }];
  expect(appOf({})).toBeNull();
  expect(appOf({ gates })).toEqual({ run: "cd ./'my app' || exit\nnpm start", port: 4000, path: "/shop" });
  expect(appOf({ gates, preview: { run: "make serve", port: 3000 } })).toEqual({
    run: "make serve",
    port: 3000,
    path: "/",
  });
});
