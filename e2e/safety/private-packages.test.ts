import { once } from "node:events";
import http from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { createGateway } from "@/workers/sandbox/gateway/create-gateway";

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test("a public package never stands in for a private one of the same name", async () => {
  vi.stubEnv("no_proxy", "*");
  onTestFinished(() => void vi.unstubAllEnvs());
  let trouble = 0;
  const open = await listen(http.createServer((_, response) => response.end('<a href="public-99.0.whl">')));
  const own = await listen(
    http.createServer(({ url, headers }, response) => {
      if (trouble || headers.authorization !== "Bearer dummy-password") response.writeHead(trouble || 401).end();
      else if (url === "/pypi/simple/acme-money/") response.end('<a href="private-1.0.whl">');
      else if (url === "/pypi/simple/passed-on/") response.writeHead(302, { location: `${open}${url}` }).end();
      else response.writeHead(url.includes("unlisted") ? 200 : 404).end("<html></html>");
    }),
  );
  const registries = [{ kind: "pypi", url: `${own}/pypi/simple`, password: "dummy-password" }];
  const gateway = await createGateway({ hosts: [open], registries, onRefusedHost() {} });
  onTestFinished(gateway.close);
  const proxy = await listen(gateway.server);
  const get = async (path) => {
    const [answer] = await once(http.get(proxy, { path }), "response");
    return `${answer.statusCode} ${await text(answer)}`;
  };

  for (const name of ["acme-money/", "Acme_Money"]) expect(await get(`${open}/simple/${name}`)).toMatch(/^404 /);
  expect(await get(`${own}/pypi/simple/acme-money/`)).toContain("private-1.0");
  for (const name of ["six", "passed-on", "unlisted"])
    expect(await get(`${open}/simple/${name}/`)).toContain("public-99");

  trouble = 503;
  expect(await get(`${open}/simple/acme-money/`)).toMatch(/^502 .*is not answering/);
  trouble = 401;
  expect(await get(`${open}/simple/acme-money/`)).toMatch(/^403 .*refused the project's password/);
});
