import { Group, Table, Text } from "@mantine/core";

import { ScrollTable } from "@/components/ScrollTable";
import { Section } from "@/components/Section";
import { Tag } from "@/components/Tag";

import type { Comparison } from "./api";

type Evidence = Comparison["evidence"];

export function HostEvidence({ evidence: { findings, vitals } }: { evidence: Evidence }) {
  if (!vitals.length) {
    return (
      <Section title="The host during the runs">
        <Text size="sm" c="dimmed">
          No capture overlaps these runs. Keep the agent running during a test, and say when the
          test ended as you add it.
        </Text>
      </Section>
    );
  }
  return (
    <Section title="The host during the runs" variant="flush">
      <ScrollTable label="The host during the runs" minWidth={520} verticalSpacing={6} tabularNums>
        <Table.Thead>
          <Table.Tr>
            <Table.Th>Measure</Table.Th>
            <Table.Th ta="right">Before</Table.Th>
            <Table.Th ta="right">After</Table.Th>
          </Table.Tr>
        </Table.Thead>
        {findings.map(({ title, cleared, rows }, index) => (
          <Rows key={index} title={title} cleared={cleared} rows={rows} />
        ))}
        <Rows title="Averages over the whole host" cleared={null} rows={vitals} />
      </ScrollTable>
    </Section>
  );
}

function Rows({ title, cleared, rows }: Evidence["findings"][number]) {
  return (
    <Table.Tbody>
      <Table.Tr bg="var(--td-sunken)">
        <Table.Th colSpan={3} scope="rowgroup" style={{ whiteSpace: "normal" }}>
          <Group gap="xs">
            {title}
            {cleared !== null && (
              <Tag tone={cleared ? "good" : "warn"}>{cleared ? "Cleared" : "Still there"}</Tag>
            )}
          </Group>
        </Table.Th>
      </Table.Tr>
      {rows.map(({ label, before, after }, index) => (
        <Table.Tr key={index}>
          <Table.Td>{label}</Table.Td>
          <Table.Td ta="right">{before}</Table.Td>
          <Table.Td ta="right">{after}</Table.Td>
        </Table.Tr>
      ))}
    </Table.Tbody>
  );
}
