import { expect, test } from "vitest";

import { parseHunks, placeEdits } from "./layout";

const DIFF = `--- a/etc/nginx/nginx.conf
+++ b/etc/nginx/nginx.conf
@@ -4,3 +4,6 @@
 upstream app {
-  keepalive 1;
+  keepalive 64;
+  keepalive_timeout 15s;
+  zone app 64k;
+  least_conn;
 }
`;

test("an edit's reason goes under its own last line", () => {
  const edits = [{ line: 5 }, { line: 7 }, { line: null }, { line: 4 }];
  expect(placeEdits(parseHunks(DIFF), edits)).toEqual({
    placed: { I6: [{ line: 5 }], I8: [{ line: 7 }] },
    loose: [{ line: null }, { line: 4 }],
  });
});

test("a new file, and lines that look like headers, keep every line", () => {
  const lines = (diff: string) =>
    parseHunks(diff).flatMap(({ changes }) => changes.map(({ content }) => content));
  expect(lines("--- /dev/null\n+++ b/a b.conf\n@@ -0,0 +1 @@\n+x = 1\n")).toEqual(["x = 1"]);
  expect(lines("--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n--- old\n+++ new\n diff --git x\n")).toEqual([
    "-- old",
    "++ new",
    "diff --git x",
  ]);
});
