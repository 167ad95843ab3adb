import { Box, Divider, Group, List, NativeSelect, Table, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Gauge } from "lucide-react";
import { useState } from "react";

import { ScrollTable } from "@/components/ScrollTable";
import { EmptyState, Loaded } from "@/components/States";
import { capitalise } from "@/lib/format";
import { formatTime } from "@/lib/time";

import { comparisonQuery, type LoadTest, type Phase } from "./api";

/** `tests` is newest first. */
export function Comparison({ tests }: { tests: LoadTest[] }) {
  const [chosen, setChosen] = useState<Partial<Record<Phase, string>>>({});
  const side = (phase: Phase) => tests.filter((test) => test.phase === phase);
  const pick = (phase: Phase) => side(phase).find(({ id }) => id === chosen[phase]);
  const after = pick("after") ?? side("after")[0];
  const before =
    pick("before") ??
    side("before").find((test) => test.change_id === after?.change_id) ??
    side("before")[0];
  if (!before || !after) {
    return (
      <EmptyState icon={Gauge} title={`No “${before ? "after" : "before"}” run yet`}>
        Add one from the same command to see the two side by side.
      </EmptyState>
    );
  }
  return (
    <>
      {tests.length > 2 && (
        <Group p="md" pb={4} grow>
          {[before, after].map(({ id, phase }) => (
            <NativeSelect
              key={phase}
              size="xs"
              label={`${capitalise(phase)} run`}
              data={side(phase).map((test) => ({
                value: test.id,
                label: `${test.name} · ${formatTime(test.created_at)}`,
              }))}
              value={id}
              onChange={(event) => setChosen({ ...chosen, [phase]: event.currentTarget.value })}
            />
          ))}
        </Group>
      )}
      <SideBySide before={before.id} after={after.id} />
    </>
  );
}

function SideBySide({ before, after }: { before: string; after: string }) {
  const query = useQuery(comparisonQuery(before, after));
  return (
    <Loaded query={query}>
      {({ rows, summary, mismatches, caveats }) => (
        <>
          <ScrollTable label="Before and after" minWidth={460} verticalSpacing={8} tabularNums>
            <Table.Thead>
              <Table.Tr>
                <Table.Th>Figure</Table.Th>
                <Table.Th ta="right">Before</Table.Th>
                <Table.Th ta="right">After</Table.Th>
                <Table.Th ta="right">Difference</Table.Th>
              </Table.Tr>
            </Table.Thead>
            <Table.Tbody>
              {rows.map((row) => (
                <Table.Tr key={row.label}>
                  <Table.Th scope="row" fw={500}>
                    {row.label}
                  </Table.Th>
                  <Table.Td ta="right">{row.before}</Table.Td>
                  <Table.Td ta="right">{row.after}</Table.Td>
                  {/* No red or green: one run a side cannot say that a difference is real. */}
                  <Table.Td ta="right" c="dimmed">
                    {row.difference}
                  </Table.Td>
                </Table.Tr>
              ))}
            </Table.Tbody>
          </ScrollTable>
          <Divider />
          <Box role="note" p="md" bg="var(--td-sunken)" style={{ overflowWrap: "anywhere" }}>
            <Text size="sm" fw={600}>
              {summary}
            </Text>
            <List size="sm" mt={6} spacing={2} c="dimmed">
              {mismatches.map((text) => (
                <List.Item key={text} c="var(--td-warn)">
                  {text}
                </List.Item>
              ))}
              {caveats.map((text) => (
                <List.Item key={text}>{text}</List.Item>
              ))}
            </List>
          </Box>
        </>
      )}
    </Loaded>
  );
}
