import { Box, Group, Stack, Table, Text } from "@mantine/core";
import { Check, CircleDashed, X } from "lucide-react";

import { ScrollTable } from "@/components/ScrollTable";
import { capitalise, UNKNOWN } from "@/lib/format";

import type { Attempt } from "./api";

const STATUSES = {
  running: { Icon: CircleDashed, color: "var(--td-info)" },
  done: { Icon: Check, color: "var(--td-good)" },
  failed: { Icon: X, color: "var(--td-bad)" },
};

export function Steps({ attempt }: { attempt: Attempt }) {
  if (!attempt.steps.length) return null;
  return (
    <Stack component="ol" aria-label={`Steps on ${attempt.name}`} gap={3} m={0} p={0}>
      {attempt.steps.map(({ name, status, detail }, index) => {
        const { Icon, color } = STATUSES[status];
        return (
          <Group component="li" key={index} gap={8} wrap="nowrap" align="flex-start">
            <Box component="span" role="img" aria-label={status} display="flex" mt={3}>
              <Icon size={15} color={color} aria-hidden />
            </Box>
            <Text size="sm" style={{ whiteSpace: "pre-wrap" }}>
              {capitalise(name)}{" "}
              <Text span inherit c={status === "failed" ? color : "dimmed"} ml={4}>
                {detail}
              </Text>
            </Text>
          </Group>
        );
      })}
    </Stack>
  );
}

export function Values({ attempt }: { attempt: Attempt }) {
  if (!attempt.values.length) return null;
  return (
    <ScrollTable label={`Values on ${attempt.name}`} minWidth={300} horizontalSpacing={6}>
      <Table.Thead>
        <Table.Tr>
          {["Setting", "Before", "Expected", "Live"].map((heading) => (
            <Table.Th key={heading} style={{ whiteSpace: "nowrap" }}>
              {heading}
            </Table.Th>
          ))}
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {attempt.values.map(({ key, service, before, expected, live, note }, index) => (
          <Table.Tr key={index}>
            <Table.Td>
              {service ? `${service}: ${key}` : key}
              {note && (
                <Text size="xs" c="dimmed">
                  {note}
                </Text>
              )}
            </Table.Td>
            <Table.Td>{before ?? UNKNOWN}</Table.Td>
            <Table.Td>{expected ?? UNKNOWN}</Table.Td>
            <Table.Td fw={live === null ? undefined : 600} miw={64}>
              {live ?? "not read"}
            </Table.Td>
          </Table.Tr>
        ))}
      </Table.Tbody>
    </ScrollTable>
  );
}
