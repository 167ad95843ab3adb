export interface Series {
  label: string;
  unit: string;
  /** Pairs of seconds since the capture began, and the value then. */
  points: readonly (readonly number[])[];
  threshold?: number | null;
}

export function samples({ points }: Series): { seconds: number; value: number }[] {
  return points.flatMap(([seconds, value]) =>
    seconds == null || value == null ? [] : { seconds, value },
  );
}

/** The peak and the mean of the samples, or null when there are none. */
export function summarise(series: Series): { peak: number; mean: number } | null {
  const values = samples(series).map(({ value }) => value);
  if (values.length === 0) return null;
  return {
    peak: values.reduce((a, b) => Math.max(a, b)),
    mean: values.reduce((a, b) => a + b) / values.length,
  };
}
