import type { TokenNode } from "react-diff-view";
import { expect, test } from "vitest";

import { highlight, languageOf } from "./highlight";
import { parseHunks } from "./layout";

const textOf = (node: TokenNode): string =>
  node.children ? node.children.map(textOf).join("") : String(node.value ?? "");

test.each([
  ["/etc/nginx/sites-available/shop", "nginx"],
  ["/etc/systemd/system/nginx.service.d/tunediff.conf", "ini"],
  ["/etc/sysctl.d/99-tunediff.conf", "properties"],
  ["/srv/nginx/compose.yaml", "yaml"],
  ["/etc/fstab", undefined],
])("%s is read as %s", (path, language) => {
  expect(languageOf(path)).toBe(language);
});

test("highlighting marks the syntax and keeps every character", () => {
  const line = '  worker_connections 4096; # <b>"hot"</b>';
  const hunks = parseHunks(`@@ -1,1 +1,1 @@\n-  worker_connections 768;\n+${line}\n`);
  const nodes = highlight(hunks, "/etc/nginx/nginx.conf").new[0] ?? [];
  expect(nodes.map(textOf).join("")).toBe(line);
  expect(JSON.stringify(nodes)).toContain('"comment"');
});
