import { expect, test } from "vitest";

import { type Entry, foldBundles } from "./entries";

const bundle = (at: string, state: "analyzed" | "failed" = "analyzed"): Entry => ({
  kind: "bundle",
  id: at,
  at,
  state,
  trigger: "manual",
  error: null,
  finding_count: 0,
});

test("routine bundles fold, and a failed one stands alone", () => {
  const runs = foldBundles([bundle("4"), bundle("3"), bundle("2", "failed"), bundle("1")]);
  expect(runs.map(({ entry, count, since }) => [entry.at, count, since])).toEqual([
    ["4", 2, "3"],
    ["2", 1, "2"],
    ["1", 1, "1"],
  ]);
});
