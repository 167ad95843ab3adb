import { expect, test } from "vitest";

import { directionOf } from "./trend";

const counts = (p0: number, p1: number) => ({ p0, p1, p2: 0 });

test("one capture has no direction", () => {
  expect(directionOf([counts(1, 0)])).toBeNull();
});

test("a P0 outweighs any number of P1s", () => {
  expect(directionOf([counts(1, 0), counts(0, 9)])).toBe("Better");
  expect(directionOf([counts(0, 9), counts(1, 0)])).toBe("Worse");
  expect(directionOf([counts(1, 2), counts(0, 0), counts(1, 2)])).toBe("Same");
});
