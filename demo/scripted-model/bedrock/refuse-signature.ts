import { AwsV4Signer } from "aws4fetch";
import type { Incoming } from "../provider-server";
import type { ScriptedError } from "../script";

export interface AwsIdentity {
  region: string;
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken: string;
}

const AUTHORIZATION =
  /^AWS4-HMAC-SHA256 Credential=(\w+)\/\d{8}\/([\w-]+)\/([\w-]+)\/aws4_request, ?SignedHeaders=([^,]+), ?Signature=(\w+)$/;
const MAX_AGE_MS = 300_000;

/** Signs the request again as it arrived. The age limit and the words of the refusals are assumptions. */
export async function refuseSignature(
  { method, target, headers, raw }: Incoming,
  identity: AwsIdentity,
): Promise<ScriptedError | null> {
  const refusal = (code: string, message: string): ScriptedError => ({ status: 403, code, message });
  const [, keyId, region, service, signed, signature] = AUTHORIZATION.exec(headers.authorization ?? "") ?? [];
  if (!signed) return refusal("MissingAuthenticationTokenException", "Missing Authentication Token");
  if (keyId !== identity.accessKeyId || headers["x-amz-security-token"] !== identity.sessionToken) {
    return refusal("UnrecognizedClientException", "The security token included in the request is invalid.");
  }
  if (region !== identity.region)
    return refusal("InvalidSignatureException", "Credential should be scoped to a valid region.");
  if (service !== "bedrock")
    return refusal("InvalidSignatureException", "Credential should be scoped to correct service: 'bedrock'.");
  const datetime = String(headers["x-amz-date"]);
  const signedAt = Date.parse(datetime.replace(/(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)/, "$1-$2-$3T$4:$5:"));
  if (!(Math.abs(Date.now() - signedAt) < MAX_AGE_MS))
    return refusal("InvalidSignatureException", `Signature expired: ${datetime}`);
  const signer = new AwsV4Signer({
    ...identity,
    service,
    method,
    url: `http://${headers.host}${target}`,
    headers: Object.fromEntries(signed.split(";").map((name) => [name, String(headers[name])])),
    body: raw,
    datetime,
    allHeaders: true,
  });
  if ((await signer.signature()) === signature) return null;
  const message =
    "The request signature we calculated does not match the signature you provided. Check your AWS Secret Access Key and signing method.";
  return refusal("InvalidSignatureException", message);
}
