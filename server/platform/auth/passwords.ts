import { randomBytes, scrypt, timingSafeEqual } from "node:crypto";

const COST = { N: 2 ** 15, r: 8, p: 3, maxmem: 2 ** 26 };

function derive(password: string, salt: string): Promise<Buffer> {
  // Keyboards differ in how they compose an accented letter.
  return new Promise((resolve, reject) =>
    scrypt(password.normalize("NFKC"), salt, 32, COST, (error, key) => (error ? reject(error) : resolve(key))),
  );
}

export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16).toString("hex");
  return `scrypt$${salt}$${(await derive(password, salt)).toString("hex")}`;
}

/** Takes as long without a hash as with one, so that the time does not tell who has an account. */
export async function verifyPassword(password: string, hash?: string | null): Promise<boolean> {
  const [, salt = "", key] = hash?.split("$") ?? [];
  const derived = await derive(password, salt);
  return key !== undefined && timingSafeEqual(derived, Buffer.from(key, "hex"));
}
