import { expect, test, vi } from "vitest";
import { useDatabase } from "@/e2e/support/database";
import { listen } from "./listen";
import { connect, databaseUrl, pool } from "./pool";

useDatabase();
const patiently = { timeout: 30_000 };

test("subscribers hear only their channel, despite one that throws or leaves", async () => {
  const heard: string[] = [];
  const failing = () => {
    throw new Error("a faulty subscriber");
  };
  const [leave] = await Promise.all([
    listen({ channel: "Odd name", onNotify: () => heard.push("left") }),
    listen({ channel: "Odd name", onNotify: failing }),
    listen({ channel: "Odd name", onNotify: (payload) => heard.push(payload) }),
    listen({ channel: "other", onNotify: () => heard.push("other") }),
  ]);
  leave();
  await pool().query("SELECT pg_notify('Odd name', 'hello')");
  await expect.poll(() => heard, patiently).toEqual(["hello"]);
});

test("when every connection is cut, nothing crashes and listening resumes", async () => {
  const [onNotify, onReconnect] = [vi.fn(), vi.fn()];
  await listen({ channel: "cut", onNotify, onReconnect });
  const checkedOut = await pool().connect();
  await pool().query("SELECT 1");
  const other = await connect(databaseUrl());
  await other.query(
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()",
  );
  await expect.poll(() => onReconnect, patiently).toHaveBeenCalledOnce();
  await other.query("NOTIFY cut, 'again'");
  await expect.poll(() => onNotify, patiently).toHaveBeenCalledWith("again");
  checkedOut.release(true);
  await other.end();
});

test("sessions use UTC, whatever the database's own zone", async () => {
  const client = await connect(databaseUrl());
  await client.query(`ALTER DATABASE ${client.database} SET timezone = 'Asia/Tokyo'`);
  const later = await connect(databaseUrl());
  expect((await later.query("SHOW timezone")).rows).toEqual([{ TimeZone: "UTC" }]);
  await Promise.all([client.end(), later.end()]);
});
