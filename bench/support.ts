export function percentile(samples: readonly number[], share: number): number {
  return Number(samples.toSorted((a, b) => a - b)[Math.floor(samples.length * share)]?.toFixed(1) ?? 0);
}

export function median(samples: readonly number[]): number {
  return percentile(samples, 0.5);
}

export function verdict(figure: string, value: number, atMost: number): void {
  console.log(`${figure}: ${Number(value.toFixed(3))} (at most ${atMost}: ${value <= atMost ? "met" : "MISSED"})`);
}
