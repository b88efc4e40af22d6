export function sum(amounts) {
  return amounts.reduce((total, cents) => total + cents, 0);
}

export function format(cents) {
  return (cents / 100).toLocaleString("en-US", { style: "currency", currency: "USD" });
}
