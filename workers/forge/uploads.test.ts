import { afterEach, expect, test, vi } from "vitest";
import { openForge } from "./forge";

afterEach(() => vi.unstubAllGlobals());

const UUID = "24e5782e-2045-4fd3-80b1-b261ebc497b9";
const FILE = "https://github.com/user-attachments/files/12/a.log";

/** No emulator of GitHub has uploads, so its answers are given here, by address. Nothing leaves the process. */
function githubWith(answers) {
  const calls = [];
  vi.stubGlobal("fetch", async (url, { headers }) => {
    calls.push([String(url), new Headers(headers).get("authorization")]);
    return answers[String(url)] ?? new Response(null, { status: 404 });
  });
  return { calls, uploads: openForge({ kind: "github", origin: "https://github.com/o/r.git", token: "t" }).uploads };
}

test("an image comes from its signed address, and the token goes to GitHub alone", async () => {
  const signed = `https://private-user-images.githubusercontent.com/1/2-${UUID}.png?jwt=a&v=1`;
  const html = `<p><img src="${signed.replace("&", "&amp;")}" alt=""></p>`;
  const { calls, uploads } = githubWith({
    "https://api.github.com/markdown": new Response(html, { headers: { "content-type": "text/html" } }),
    [signed]: new Response("image"),
    [FILE]: Response.redirect("https://storage.example/a"),
    "https://storage.example/a": new Response("log"),
  });
  expect(String((await uploads.download(`https://github.com/user-attachments/assets/${UUID}`)).bytes)).toBe("image");
  expect(String((await uploads.download(FILE)).bytes)).toBe("log");
  expect(calls).toEqual([
    ["https://api.github.com/markdown", "token t"],
    [signed, null],
    [FILE, "token t"],
    ["https://storage.example/a", null],
  ]);
});

test.each([
  [false, "read", false],
  [false, "write", true],
  [true, "read", true],
])("where private is %s, an author who may %s is lent the token: %s", async (isPrivate, permission, isLent) => {
  const repository = { owner: { login: "o" }, default_branch: "main", private: isPrivate };
  const { calls, uploads } = githubWith({
    "https://api.github.com/repos/o/r": Response.json(repository),
    "https://api.github.com/repos/o/r/collaborators/eve/permission": Response.json({ permission }),
    [FILE]: new Response("log"),
  });
  await uploads.download(FILE, { withToken: await uploads.mayUseToken(FILE, { uploads: [], author: "eve" }) });
  expect(calls.at(-1)).toEqual([FILE, isLent ? "token t" : null]);
});

test.each([
  [new Response(Buffer.alloc(10 * 1024 * 1024 + 1)), /over 10 MB/],
  [new Response("<form>", { headers: { "content-type": "text/html" } }), /signing in/],
  [Response.redirect(FILE), /answered 302/],
  [undefined, /answered 404/],
])("what is not the file is refused, with the cause: %#", async (answer, cause) => {
  await expect(githubWith({ [FILE]: answer }).uploads.download(FILE)).rejects.toThrow(cause);
});
