import { expect, test } from "vitest";

import { sortChecks, summariseChecks } from "./checks";

const checks = (["passed", "skipped", "passed", "errored"] as const).map((status, index) => ({
  rule: `rule-${index}`,
  status,
  reason: "",
}));

test("checks that could not run are not counted as passed", () => {
  expect(summariseChecks(checks)).toBe("4 checks: 1 errored, 1 skipped, 2 passed");
  expect(summariseChecks([])).toBe("No checks ran");
});

test("checks that need attention come first, and the rest keep their order", () => {
  expect(sortChecks(checks).map(({ rule }) => rule)).toEqual([
    "rule-3",
    "rule-1",
    "rule-0",
    "rule-2",
  ]);
});
