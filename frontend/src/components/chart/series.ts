export interface Series {
  label: string;
  unit: string;
  /** Pairs of seconds since the capture began, and the value then. */
  points: readonly (readonly [number, number])[];
  threshold?: number | null;
}

/** The peak and the mean of the samples, or null when there are none. */
export function summarise({ points }: Series): { peak: number; mean: number } | null {
  if (points.length === 0) return null;
  const values = points.map(([, value]) => value);
  return {
    peak: values.reduce((a, b) => Math.max(a, b)),
    mean: values.reduce((a, b) => a + b) / values.length,
  };
}
