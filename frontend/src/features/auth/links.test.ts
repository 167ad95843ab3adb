import { expect, test } from "vitest";

import { linkToken, returnAddress } from "./links";

const ORIGIN = "https://tunediff.example";

test("signing in returns to the page that was asked for", () => {
  expect(returnAddress("/hosts/1/checks?a=b#c", ORIGIN)).toBe(`${ORIGIN}/hosts/1/checks?a=b#c`);
});

test.each([
  "https://other.example/",
  "//other.example",
  "/\\other.example",
  "javascript:alert(1)",
  `blob:${ORIGIN}/1`,
  "http://[",
])("signing in does not follow %s", (next) => expect(returnAddress(next, ORIGIN)).toBe("/"));

test("a path that tidies to two slashes stays on this site", () => {
  expect(new URL(returnAddress("/.//other.example", ORIGIN), ORIGIN).origin).toBe(ORIGIN);
});

test("a link's token survives a trailing space from pasting", () => {
  expect(["#token=a-b_c%20", "", "#other"].map(linkToken)).toEqual(["a-b_c", "", ""]);
});
