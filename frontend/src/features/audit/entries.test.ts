import { expect, test } from "vitest";

import { describeDetail, toFilters } from "./entries";

test("a range of days includes the whole of its last day", () => {
  expect(toFilters(new URLSearchParams("from=2026-03-31&to=2026-03-31&q=&action=sign_in"))).toEqual(
    {
      action: "sign_in",
      since: new Date(2026, 2, 31).toISOString(),
      until: new Date(2026, 3, 1).toISOString(),
    },
  );
});

test("a day that is half typed filters nothing", () => {
  expect(toFilters(new URLSearchParams("from=0002-03-31&to=soon"))).toEqual({});
});

test("detail leaves out what is empty, and keeps zero", () => {
  const detail = { added: ["a", "b"], removed: [], expires_at: null, new_hosts: 0 };
  expect(describeDetail(detail)).toBe("added: a, b · new hosts: 0");
});
