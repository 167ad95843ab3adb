import { type ChangeData, getChangeKey, type HunkData, parseDiff } from "react-diff-view";

/** The hunks of one file's unified diff. The parser wants Git's header, and the path is not needed. */
export function parseHunks(diff: string): HunkData[] {
  const start = diff.search(/^@@ /m);
  if (start < 0) return [];
  const header = "diff --git a/file b/file\nindex 0..0 100644\n--- a/file\n+++ b/file\n";
  return parseDiff(header + diff.slice(start))[0]?.hunks ?? [];
}

/**
 * Puts each edit under the last of the added lines that start at its line, keyed as the diff view
 * keys its widgets. An edit with no such line is `loose`, so its reason is still shown.
 */
export function placeEdits<Edit extends { line: number | null }>(hunks: HunkData[], edits: Edit[]) {
  const added = new Map<number, ChangeData>();
  for (const change of hunks.flatMap((hunk) => hunk.changes)) {
    if (change.type === "insert") added.set(change.lineNumber, change);
  }
  const starts = new Set(edits.map((edit) => edit.line));
  const placed: Record<string, Edit[]> = {};
  const loose: Edit[] = [];
  for (const edit of edits) {
    let line = edit.line ?? NaN;
    while (added.has(line) && added.has(line + 1) && !starts.has(line + 1)) line += 1;
    const anchor = added.get(line);
    if (anchor) (placed[getChangeKey(anchor)] ??= []).push(edit);
    else loose.push(edit);
  }
  return { placed, loose };
}

export interface LineAnchor {
  side: "old" | "new";
  line: number;
}

/** A removed line is known by its old number, and any other by its new one. */
export function anchorOf(change: ChangeData): LineAnchor {
  if (change.type === "normal") return { side: "new", line: change.newLineNumber };
  return { side: change.type === "delete" ? "old" : "new", line: change.lineNumber };
}
