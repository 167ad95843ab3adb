import { Text } from "@mantine/core";

import { revealHidden } from "@/lib/text";

export function SettingValue({ value, strong }: { value: string | null; strong?: boolean }) {
  if (!value) {
    return (
      <Text span fz="xs" c="dimmed">
        {value === null ? "not seen" : "empty"}
      </Text>
    );
  }
  return (
    <Text span ff="monospace" fz="xs" fw={strong ? 700 : 400} style={{ overflowWrap: "anywhere" }}>
      {revealHidden(value)}
    </Text>
  );
}
