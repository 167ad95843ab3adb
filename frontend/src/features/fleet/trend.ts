interface Counts {
  p0: number;
  p1: number;
  p2: number;
}

export function worstOf({ p0, p1, p2 }: Counts) {
  return p0 ? "P0" : p1 ? "P1" : p2 ? "P2" : "none";
}

/** The latest capture against the oldest. One P0 outweighs any number of P1s, and so on. */
export function directionOf(points: Counts[]): "Better" | "Worse" | "Same" | null {
  const [first, last] = [points[0], points.at(-1)];
  if (!first || !last || points.length < 2) return null;
  const rise = last.p0 - first.p0 || last.p1 - first.p1 || last.p2 - first.p2;
  return rise > 0 ? "Worse" : rise < 0 ? "Better" : "Same";
}
