import { Code, Group, NativeSelect, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { Loaded } from "@/components/States";
import { Tag } from "@/components/Tag";
import { plural } from "@/lib/format";

import { revisionsQuery } from "../api";
import { FileDiff } from "./FileDiff";

export function Revisions({ changeId, latest }: { changeId: string; latest: number }) {
  const [earlier, setEarlier] = useState(latest - 1);
  const [later, setLater] = useState(latest);
  const query = useQuery(revisionsQuery(changeId, earlier, later));
  const numbers = Array.from({ length: latest }, (_, index) => String(index + 1));
  const picker = (label: string, value: number, set: (value: number) => void) => (
    <NativeSelect
      label={label}
      data={numbers}
      value={value}
      onChange={(event) => set(Number(event.currentTarget.value))}
    />
  );
  return (
    <Stack>
      <Group grow>
        {picker("From revision", earlier, setEarlier)}
        {picker("To revision", later, setLater)}
      </Group>
      <Loaded query={query}>
        {({ edits, removed, added }) => (
          <Stack>
            {!removed.length && !added.length && <Text size="sm">Their diffs are identical.</Text>}
            {edits.map(({ setting, before, after, hosts }, index) => (
              <Text key={index} size="sm">
                <b>{setting}</b> <Code>{before ?? "left alone"}</Code> →{" "}
                <Code>{after ?? "left alone"}</Code> on{" "}
                {hosts.length > 2 ? plural(hosts.length, "host") : hosts.join(", ")}
              </Text>
            ))}
            {removed.map(({ key, file }) => (
              <FileDiff key={key} file={file} note={<Tag>Revision {earlier}</Tag>} />
            ))}
            {added.map(({ key, file }) => (
              <FileDiff key={key} file={file} note={<Tag tone="info">Revision {later}</Tag>} />
            ))}
          </Stack>
        )}
      </Loaded>
    </Stack>
  );
}
