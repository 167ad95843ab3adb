import { expect, test } from "vitest";

import { revealHidden } from "./text";

test("hidden characters are shown, and line ends are not", () => {
  expect(revealHidden("a\u202eb\tc\r\nd\re")).toBe("a\\u202eb\tc\r\nd\\u000de");
});
