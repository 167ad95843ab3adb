import { Group, Text } from "@mantine/core";

import mark from "./logo.svg";

export function Logo() {
  return (
    <Group gap={9} wrap="nowrap">
      <img src={mark} width={26} height={26} alt="" />
      <Text span fz={16} fw={650} lts="-0.02em" c="var(--td-text)">
        TuneDiff
      </Text>
    </Group>
  );
}
