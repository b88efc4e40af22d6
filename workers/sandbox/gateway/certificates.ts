import { KeyObject, randomBytes, webcrypto } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { isIP } from "node:net";
import { createSecureContext, rootCertificates, type SecureContext } from "node:tls";
import * as x509 from "@peculiar/x509";
import { LRUCache } from "lru-cache";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const DAY_MS = 86_400_000;
const SYSTEM_BUNDLES = ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"];
const crypto = webcrypto as Crypto;

interface Authority {
  /** For the sandbox to trust. */
  certificate: string;
  contextFor(hostname: string): Promise<SecureContext>;
}

/** Signs for the hosts that one gateway stands in for. Its key is never written down. */
export async function createAuthority(): Promise<Authority> {
  const newKeys = (): Promise<CryptoKeyPair> => crypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);
  const [own, hosts] = await Promise.all([newKeys(), newKeys()]);
  const issuer = "CN=Millwright gateway";
  const issue = async (subject: string, publicKey: CryptoKey, extensions: x509.Extension[]): Promise<string> => {
    const identifiers = await Promise.all([
      x509.SubjectKeyIdentifierExtension.create(publicKey, false, crypto),
      x509.AuthorityKeyIdentifierExtension.create(own.publicKey, false, crypto),
    ]);
    const fields = {
      issuer,
      subject,
      publicKey,
      signingKey: own.privateKey,
      signingAlgorithm: ALGORITHM,
      serialNumber: `01${randomBytes(12).toString("hex")}`,
      notBefore: new Date(Date.now() - DAY_MS),
      notAfter: new Date(Date.now() + 7 * DAY_MS),
      extensions: [...extensions, ...identifiers],
    };
    return (await x509.X509CertificateGenerator.create(fields, crypto)).toString();
  };
  const key = KeyObject.from(hosts.privateKey).export({ type: "pkcs8", format: "pem" });
  const signFor = async (hostname: string): Promise<SecureContext> => {
    const cert = await issue("CN=Package registry", hosts.publicKey, [
      new x509.SubjectAlternativeNameExtension([{ type: isIP(hostname) ? "ip" : "dns", value: hostname }]),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
    ]);
    return createSecureContext({ key, cert });
  };
  const contexts = new LRUCache<string, SecureContext>({ max: 1000, fetchMethod: signFor, ignoreFetchAbort: true });
  return {
    certificate: await issue(issuer, own.publicKey, [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
    ]),
    contextFor: (hostname) => contexts.forceFetch(hostname),
  };
}

/** Trusts what the host does, so that a company's own authority works. */
export function hostTrust(): SecureContext {
  const files = new Set([process.env.NODE_EXTRA_CA_CERTS, process.env.SSL_CERT_FILE, ...SYSTEM_BUNDLES]);
  const bundles = [...files].flatMap((file) => (file && existsSync(file) ? readFileSync(file, "utf8") : []));
  return createSecureContext({ ca: [...rootCertificates, ...bundles] });
}
