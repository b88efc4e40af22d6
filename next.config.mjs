/** @type {import("next").NextConfig} */
export default {
  distDir: process.env.MILLWRIGHT_DIST_DIR || ".next",
  poweredByHeader: false,
  // Types are checked by their own step of CI, not on each user's first start.
  typescript: { ignoreBuildErrors: true },
  images: { unoptimized: true },
  outputFileTracingRoot: import.meta.dirname,
  // The app runs beside its node_modules, so there is no use in listing the files that Next's server needs.
  outputFileTracingExcludes: { "*": ["**/*"] },
  serverExternalPackages: ["bullmq", "ioredis", "prom-client", "@pydantic/genai-prices"],
  experimental: {
    optimizePackageImports: ["radix-ui"],
    serverMinification: false,
    // A page holds no data of its own, so the browser may keep it.
    staleTimes: { dynamic: 300 },
  },
  async headers() {
    const everywhere = [
      { key: "X-Content-Type-Options", value: "nosniff" },
      { key: "Referrer-Policy", value: "same-origin" },
    ];
    // A download may hold anything that an agent wrote.
    const inert = [{ key: "Content-Security-Policy", value: "default-src 'none'; frame-ancestors 'none'; sandbox" }];
    return [
      { source: "/:path*", headers: everywhere },
      { source: "/api/:path*", headers: inert },
    ];
  },
};
