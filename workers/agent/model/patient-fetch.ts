import { Agent, type RequestInit, fetch as undiciFetch } from "undici";

/** A local server may load a model, then read a long prompt, before its first byte. Node's own limit is 5 minutes. */
const SILENCE_MS = 20 * 60_000;

const dispatcher = new Agent({ headersTimeout: SILENCE_MS, bodyTimeout: SILENCE_MS });

/** Follows no redirect, which would carry the key to another address. */
export const patientFetch = ((url: string, init?: RequestInit) =>
  undiciFetch(url, { ...init, dispatcher, redirect: "manual" })) as unknown as typeof fetch;
