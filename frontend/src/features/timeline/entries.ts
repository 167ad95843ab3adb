import type { Schemas } from "@/api/client";

export type Entry = Schemas["TimelinePage"]["items"][number];

export interface Run {
  entry: Entry;
  /** How many entries it stands for, and the time of the oldest. */
  count: number;
  since: string;
}

const isRoutine = (entry: Entry) => entry.kind === "bundle" && entry.state === "analyzed";

/** Folds bundles that follow each other with nothing in between, which would bury the rest. */
export function foldBundles(entries: Entry[]): Run[] {
  const runs: Run[] = [];
  for (const entry of entries) {
    const last = runs.at(-1);
    if (last && isRoutine(last.entry) && isRoutine(entry)) {
      last.count += 1;
      last.since = entry.at;
    } else runs.push({ entry, count: 1, since: entry.at });
  }
  return runs;
}
