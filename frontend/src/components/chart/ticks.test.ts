import { expect, test } from "vitest";

import { timeTicks, valueTicks } from "./ticks";

test.each([
  { values: [96, 100], ticks: [0, 50, 100] },
  { values: [200, 2561], ticks: [0, 1000, 2000, 3000] },
  { values: [-3, 4], ticks: [-4, -2, 0, 2, 4] },
  { values: [0, 0], ticks: [0, 1] },
])("$values lie within $ticks", ({ values, ticks }) => {
  expect(valueTicks(values)).toEqual(ticks);
});

test("bytes step in powers of two", () => {
  expect(valueTicks([3000], true)).toEqual([0, 1024, 2048, 3072]);
});

test("time steps evenly and stops at the capture's end", () => {
  expect(timeTicks(10.04)).toEqual([0, 2, 4, 6, 8, 10]);
  expect(timeTicks(60)).toEqual([0, 15, 30, 45, 60]);
  expect(timeTicks(0)).toEqual([0]);
});
