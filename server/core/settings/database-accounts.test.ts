import { expect, test } from "vitest";
import { databaseAccounts } from "./database-accounts";

test.each([
  [{ URL: "postgresql+psycopg://a:p%40@localhost:5432/b?sslmode=disable" }, { a: "p@" }, ["b"]],
  [{ URL: "jdbc:postgresql://127.0.0.1/b" }, {}, ["b"]],
  [{ POSTGRES_USER: "a", POSTGRES_PASSWORD: "p", POSTGRES_DB: "b" }, { a: "p" }, ["b"]],
  [{ PGUSER: "a", PGDATABASE: "b", APP_DB_USERNAME: "c", APP_DB_NAME: "d" }, { a: "", c: "" }, ["b", "d"]],
  [{ URL: "postgres://a@db.example.com/b", OTHER: "mysql://a@localhost/b", SMTP_USER: "c" }, {}, []],
  [{ DB_USER: 'a"; DROP', DB_NAME: "data/app.sqlite" }, {}, []],
])("%j", (env, users, databases) => {
  expect(databaseAccounts(env, /postgres|pg/)).toEqual({ users: new Map(Object.entries(users)), databases });
});
