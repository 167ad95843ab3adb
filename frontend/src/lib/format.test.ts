import { expect, test } from "vitest";

import { formatDuration, formatPercent, formatQuantity, plural, UNKNOWN } from "./format";

test.each([
  [1128.4, "/s", "1,128/s"],
  [42.04, "%", "42%"],
  [3.456, "ms", "3.46 ms"],
  [0, "", "0"],
  [0, "bytes", "0 B"],
  [1.5 * 2 ** 30, "bytes", "1.5 GiB"],
  [-2048, "B/s", "-2 KiB/s"],
  [2 ** 52, "bytes", "4,096 TiB"],
])("%d %s reads as %s", (value, unit, text) => {
  expect(formatQuantity(value, unit)).toBe(text);
});

test("a small value does not read as zero", () => {
  expect(formatPercent(0.000004)).toBe("0.0004%");
});

test.each([null, undefined, NaN, Infinity])("%s is unknown, and not zero", (value) => {
  const shown = [formatQuantity(value, "ms"), formatPercent(value), formatDuration(value)];
  expect(shown).toEqual([UNKNOWN, UNKNOWN, UNKNOWN]);
});

test("durations take a larger unit as they grow", () => {
  expect([60, 300, 10_800].map(formatDuration)).toEqual(["60 s", "5 min", "3 h"]);
});

test("counts agree with their noun", () => {
  expect([0, 1, 10_000].map((count) => plural(count, "host"))).toEqual([
    "0 hosts",
    "1 host",
    "10,000 hosts",
  ]);
});
