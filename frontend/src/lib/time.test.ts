import { expect, test } from "vitest";

import { formatRelative } from "./time";

const NOW = Date.parse("2026-03-03T12:00:00Z");

test.each([
  ["2026-03-03T11:59:30Z", "just now"],
  ["2026-03-03T12:00:05Z", "just now"],
  ["2026-03-03T11:55:00Z", "5 min ago"],
  ["2026-03-03T11:00:00+02:00", "3 h ago"],
  ["2026-03-02T12:00:00Z", "1 day ago"],
  ["2026-03-10T11:59:59Z", "in 7 days"],
])("%s is %s", (time, text) => {
  expect(formatRelative(time, NOW)).toBe(text);
});
