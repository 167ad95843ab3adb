import "react-diff-view/style/index.css";

import { Group, Paper, Text } from "@mantine/core";
import { FileText } from "lucide-react";
import { useMemo } from "react";
import { Decoration, Diff, Hunk, markEdits, tokenize } from "react-diff-view";

import type { Schemas } from "@/api/client";
import { ActivationTag, RiskTag } from "@/components/FixTags";
import { Tag } from "@/components/Tag";

import classes from "./FileDiff.module.css";
import { parseHunks, placeEdits, revealHidden } from "./layout";

export function FileDiff({ file }: { file: Schemas["FileChange"] }) {
  const hunks = useMemo(() => parseHunks(revealHidden(file.diff)), [file.diff]);
  const tokens = useMemo(
    () => tokenize(hunks, { enhancers: [markEdits(hunks, { type: "block" })] }),
    [hunks],
  );
  const { placed, loose } = placeEdits(hunks, file.edits);
  const widgets = Object.fromEntries(
    Object.entries(placed).map(([key, edits]) => [key, <Reasons edits={edits} />]),
  );
  const count = (type: string) =>
    hunks.flatMap((hunk) => hunk.changes).filter((line) => line.type === type).length;
  const isNew = file.base_fingerprint === null;
  return (
    <Paper withBorder component="figure" aria-label={file.path} className={classes.file}>
      <figcaption className={classes.header}>
        <FileText size={15} aria-hidden />
        <code className={classes.path}>{revealHidden(file.path)}</code>
        {isNew && <Tag tone="good">New file</Tag>}
        <Text size="xs" fw={600} ml="auto" c="green">
          +{count("insert")}
        </Text>
        <Text size="xs" fw={600} c="red">
          −{count("delete")}
        </Text>
      </figcaption>
      <Diff
        viewType="unified"
        diffType={isNew ? "add" : "modify"}
        hunks={hunks}
        tokens={tokens}
        widgets={widgets}
      >
        {(shown) =>
          shown.flatMap((hunk) => [
            <Decoration key={`head ${hunk.content}`}>
              <div className={classes.hunk}>{hunk.content}</div>
            </Decoration>,
            <Hunk key={hunk.content} hunk={hunk} />,
          ])
        }
      </Diff>
      {loose.length > 0 && <Reasons edits={loose} />}
    </Paper>
  );
}

function Reasons({ edits }: { edits: Schemas["Edit"][] }) {
  return (
    <div className={classes.reasons}>
      {edits.map((edit) => (
        <div key={edit.id} role="note" className={classes.reason}>
          <Group gap={6}>
            <Text size="sm" mr="auto">
              <b>{edit.setting}</b> {edit.old ?? "not set"} → {edit.new ?? "removed"}
            </Text>
            <RiskTag risk={edit.risk} />
            <ActivationTag activation={edit.activation} />
          </Group>
          <Text size="sm" c="dimmed" mt={4}>
            {edit.reason}
          </Text>
        </div>
      ))}
    </div>
  );
}
