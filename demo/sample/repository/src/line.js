export function line({ item, price, quantity = 1 }) {
  if (!Number.isInteger(price)) throw new TypeError("A price is a whole number of cents.");
  return { item, quantity, amount: price * quantity };
}
