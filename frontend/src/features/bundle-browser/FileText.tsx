import { Group, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";

import { Loaded } from "@/components/States";
import { Tag } from "@/components/Tag";
import { revealHidden } from "@/lib/text";

import { fileQuery } from "./api";
import classes from "./Browser.module.css";

function Lines({ text }: { text: string }) {
  const shown = revealHidden(text).replace(/\r?\n$/, "");
  const numbers = shown.split("\n").map((_, index) => index + 1);
  return (
    <div className={classes.text} tabIndex={0} role="group" aria-label="File content">
      <pre className={classes.numbers} aria-hidden>
        {numbers.join("\n")}
      </pre>
      <pre>{shown}</pre>
    </div>
  );
}

export function FileText({ bundleId, path }: { bundleId: string; path: string }) {
  const file = useQuery(fileQuery(bundleId, path));
  return (
    <div className={classes.pane}>
      <Group className={classes.header} justify="space-between" gap="xs">
        <Text component="code" ff="monospace" fz="sm" fw={550}>
          {revealHidden(path)}
        </Text>
        {file.data?.truncated && <Tag tone="warn">First 256 KiB: download for the rest</Tag>}
        {file.data?.size_bytes === 0 && <Tag>Empty</Tag>}
      </Group>
      <Loaded query={file}>{({ text }) => <Lines key={path} text={text} />}</Loaded>
    </div>
  );
}
