import { expect, test } from "vitest";

import { describeIntent, type Intent } from "./describeIntent";

test("a kind that the page does not know lists its fields", () => {
  const fields = { mount_point: "/", add: ["a", "b"], remove: [], old: null, size: 0, only: true };
  const intent = { kind: "new", reason: "Why", ...fields } as unknown as Intent;
  expect(describeIntent(intent)).toBe("new: mount point /, add a b, size 0, only");
});
