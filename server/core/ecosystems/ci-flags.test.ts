import { expect, it } from "vitest";
import { proposeGo } from "./go/propose";
import { proposeRust } from "./rust/propose";
import { readNextest } from "./rust/read-nextest";

const commands = (propose, files, ciCommands = []) =>
  propose({ paths: Object.keys(files), read: (path) => files[path], ciCommands }).gates.map(({ run }) => run);

it("runs Go's tests with the tags of CI's whole run, and no value that CI fills in", () => {
  const ci = ["go test -run Smoke -tags smoke ./...", 'CGO_ENABLED=1 go test -v -tags "a b" -p=1 -skip $SLOW ./...'];
  expect(commands(proposeGo, { "go.mod": "" }, ci)).toEqual([
    "go vet -tags 'a b' ./...",
    "go test -tags 'a b' -p 1 ./...",
  ]);
});

it("tests only the Go packages that CI's main run does", () => {
  const ci = ["go test ./e2e/...", "go test ./cmd/... ./internal/..."];
  expect(commands(proposeGo, { "go.mod": "" }, ci)).toEqual(["go vet ./...", "go test ./cmd/... ./internal/..."]);
});

it("names each module of a Go workspace that lies in the repository", () => {
  const work = 'go 1.24\r\nuse (\r\n\t.\r\n\t"./api" // the server\r\n\t../other\r\n)\r\nuse tools/\r\n';
  expect(commands(proposeGo, { "go.work": work })[1]).toBe("go test ./... ./api/... ./tools/...");
});

it("proposes golangci-lint for settings that it can read", () => {
  const last = (settings) => commands(proposeGo, { "go.mod": "", ".golangci.yml": settings }).at(-1);
  expect([last('version: "2"\n'), last("linters: {}\n")]).toEqual(["golangci-lint run ./...", "go test ./..."]);
});

it("runs Rust's tests with CI's features, and with nextest where the project uses it", () => {
  const crate = { "Cargo.toml": "" };
  expect(commands(proposeRust, crate, ["cargo test -p one -F x", "cargo test --features=serde,std"])).toEqual([
    "cargo test --workspace --offline --features serde,std",
  ]);
  expect(commands(proposeRust, crate, ["cargo nextest run --all-features", "cargo test --doc"])).toEqual([
    "cargo nextest run --workspace --offline --all-features",
    "cargo test --doc --workspace --offline",
  ]);
});

it("does not trust a report of nextest in which a test has no result", () => {
  const line = (event, name) => JSON.stringify({ type: "test", event, name: `shop::shop$cart::${name}` });
  const lines = [line("started", "adds"), line("started", "hangs"), line("failed", "adds#2")];
  expect(readNextest(lines.join("\n"))).toEqual({
    tests: [{ name: "adds", status: "failed" }],
    problem: "is cut short: shop::shop$cart::hangs has no result",
  });
});
