import { expect, test } from "vitest";

import { byReason, summariseChecks } from "./checks";

const skipped = (rule: string, reason: string) => ({ rule, status: "skipped" as const, reason });
const skips = [
  skipped("redis", "Does not apply: no Redis runs here."),
  skipped("steal", "Run `mpstat`."),
  skipped("softirq", "Run `mpstat`."),
];

test("what could not be seen is neither passed nor inapplicable", () => {
  expect(summariseChecks([...skips, { rule: "swapping", status: "passed", reason: "" }])).toBe(
    "4 checks: 1 passed, 2 could not see, 1 not applicable",
  );
  expect(summariseChecks([])).toBe("No checks ran");
});

test("the step that enables the most checks comes first", () => {
  expect(byReason(skips)).toEqual([
    { reason: "Run `mpstat`.", rules: ["steal", "softirq"] },
    { reason: "No Redis runs here.", rules: ["redis"] },
  ]);
});
