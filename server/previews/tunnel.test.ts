import { randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { Duplex, PassThrough } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import pg from "pg";
import { expect, onTestFinished, test, vi } from "vitest";
import { useDatabase } from "@/e2e/support/database";
import { pool } from "@/server/platform/db/pool";
import { acceptConnections, connectToPreview } from "./tunnel";

useDatabase();

function serve(connect: () => Promise<Duplex>): string {
  const previewId = randomUUID();
  onTestFinished(acceptConnections(previewId, connect));
  return previewId;
}

test("connections to one preview each get their own bytes, whole and in order, and none is announced", async () => {
  const previewId = serve(async () => new PassThrough());
  const queries = vi.spyOn(pg.Client.prototype, "query");
  onTestFinished(() => queries.mockRestore());
  const echo = async (sent: Buffer) => {
    const tunnel = await connectToPreview(previewId);
    for (let at = 0; at < sent.length; at += 100_000) tunnel.write(sent.subarray(at, at + 100_000));
    let heard = Buffer.alloc(0);
    for await (const chunk of tunnel) {
      heard = Buffer.concat([heard, chunk]);
      if (heard.length >= sent.length) break;
    }
    return heard.equals(sent);
  };
  expect(await Promise.all([1, 300_000, 2_000_000].map((size) => echo(randomBytes(size))))).toEqual([true, true, true]);
  const statements = queries.mock.calls.map(([sql]) => sql).join("\n");
  expect(statements).toContain("PreviewPacket");
  expect(statements).not.toMatch(/notify/i);
});

test("a viewer who does not read holds the app back, and still gets all that it sent before it hung up", async () => {
  const answer = randomBytes(6_000_000);
  let produced = 0;
  const app = new Duplex({
    read() {
      const piece = answer.subarray(produced, produced + 50_000);
      produced += piece.length;
      this.push(piece.length > 0 ? piece : null);
    },
    write: (_chunk, _encoding, done) => done(),
    allowHalfOpen: false,
  });
  const tunnel = await connectToPreview(serve(async () => app));
  await vi.waitUntil(() => tunnel.readableLength >= tunnel.readableHighWaterMark, 30_000);
  // Other connections are served meanwhile, and each of them takes several polls.
  const other = serve(async () => Promise.reject(new Error("refused")));
  for (let count = 0; count < 20; count++) expect(await text(await connectToPreview(other))).toBe("");
  expect(produced).toBeLessThan(3_000_000);
  expect((await buffer(tunnel)).equals(answer)).toBe(true);
});

test("a viewer who leaves closes the app's connection", async () => {
  const app = new PassThrough();
  const tunnel = await connectToPreview(serve(async () => app));
  tunnel.destroy();
  await once(app, "close");
  expect(app.destroyed).toBe(true);
});

test("the traffic is kept out of the write-ahead log", async () => {
  const { rows } = await pool().query("SELECT relpersistence FROM pg_class WHERE relname = 'PreviewPacket'");
  expect(rows).toEqual([{ relpersistence: "u" }]);
});

test("the worker gives up the rest of an answer when the viewer leaves after the app has hung up", async () => {
  const app = new PassThrough();
  const tunnel = await connectToPreview(serve(async () => app));
  app.write(randomBytes(1_000_000));
  await vi.waitUntil(() => tunnel.readableLength >= tunnel.readableHighWaterMark, 30_000);
  app.write("This stays in the table.");
  const unread = `SELECT FROM "PreviewPacket" WHERE bytes = 'This stays in the table.'`;
  await vi.waitUntil(async () => (await pool().query(unread)).rowCount, 30_000);
  app.end("This waits for its turn.");
  await once(app, "close");
  tunnel.destroy();
  const queries = vi.spyOn(pg.Client.prototype, "query");
  onTestFinished(() => queries.mockRestore());
  const isQuiet = () => {
    const sent = queries.mock.calls.splice(0).map(([sql]) => String(sql));
    return sent.length > 3 && sent.every((sql) => sql.startsWith("DELETE"));
  };
  await expect.poll(isQuiet, { interval: 300, timeout: 10_000 }).toBe(true);
});
