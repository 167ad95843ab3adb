const TIME_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600];

function multiples(step: number, first: number, last: number): number[] {
  return Array.from({ length: last - first + 1 }, (_, index) => (first + index) * step);
}

/** Round values that take in zero and all of `values`. Recharts' own reach 105% of a CPU. */
export function valueTicks(values: number[], binary = false): number[] {
  const low = values.reduce((a, b) => Math.min(a, b), 0);
  const high = values.reduce((a, b) => Math.max(a, b), 0);
  if (low === high) return [0, 1];
  const rough = (high - low) / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = binary
    ? 2 ** Math.ceil(Math.log2(rough))
    : power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  return multiples(step, Math.floor(low / step), Math.ceil(high / step));
}

/** Evenly spaced seconds from zero, none past `end`. */
export function timeTicks(end: number): number[] {
  const step = TIME_STEPS.find((seconds) => end / seconds < 6) ?? Math.ceil(end / 18_000) * 3600;
  return multiples(step, 0, Math.floor(end / step));
}
