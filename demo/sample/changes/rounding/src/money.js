export function sum(amounts) {
  return amounts.reduce((total, cents) => total + cents, 0);
}

export function format(cents) {
  return (cents / 100).toLocaleString("en-US", { style: "currency", currency: "USD" });
}

export function percentOf(cents, percent) {
  return Math.round((cents * percent) / 100);
}

/** Splits an amount by weight. Rounding the running total keeps every cent. */
export function allocate(cents, weights) {
  const upTo = (count) => Math.round((cents * sum(weights.slice(0, count))) / (sum(weights) || 1));
  return weights.map((_, index) => upTo(index + 1) - upTo(index));
}
