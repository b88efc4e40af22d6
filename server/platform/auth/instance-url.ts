/** The address at which people reach the dashboard, as `millwright start` tells the processes that it starts. */
export function instanceUrl(fallback = "http://127.0.0.1:3000"): string {
  return process.env.NEXTAUTH_URL ?? fallback;
}
