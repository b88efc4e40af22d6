import { z } from "zod";

export const webUrlSchema = z
  .string()
  .trim()
  .max(2_000)
  .refine((url) => /^https?:\/\/[^/@\s]+(\/\S*)?$/i.test(url) && URL.canParse(url), {
    error: "Enter an address that starts with http:// or https:// and has no password in it.",
    abort: true,
  });

/** An address that paths are added to, in one spelling. */
export const baseUrlSchema = webUrlSchema
  .refine((url) => !/[?#]/.test(url), {
    error: "Leave the ? or # and what follows it out of the address.",
    abort: true,
  })
  .transform((url) => new URL(url).href.replace(/\/+$/, ""));
