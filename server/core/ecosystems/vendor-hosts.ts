/**
 * Where common packages, of any language, get their binaries from their makers. Only the maker may be able to see the
 * requests. So a host on which anyone can have a bucket, a page or a repository is listed by the maker's own path.
 */
export const VENDOR_HOSTS = [
  "binaries.prisma.sh",
  "cdn.playwright.dev",
  "playwright.download.prss.microsoft.com",
  "download.cypress.io",
  "cdn.cypress.io",
  "storage.googleapis.com/chrome-for-testing-public/*",
  "storage.googleapis.com/chromium-browser-snapshots/*",
  "googlechromelabs.github.io/chrome-for-testing/*",
  "github.com/electron/electron/releases/download/*",
  "downloads.sentry-cdn.com",
  "fastdl.mongodb.org",
  "downloads.mongodb.org",
  "services.gradle.org",
  "downloads.gradle.org",
  "static.rust-lang.org",
];
