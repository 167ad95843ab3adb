import { Group, Paper, SimpleGrid, Text } from "@mantine/core";
import { CircleCheck } from "lucide-react";
import type { ReactNode } from "react";

import type { Schemas } from "@/api/client";
import { PriorityBadge } from "@/components/PriorityBadge";
import { Tag } from "@/components/Tag";
import { formatNumber, plural } from "@/lib/format";

interface TotalProps {
  label: string;
  badge: ReactNode;
  hosts: number;
  note: string;
}

function Total({ label, badge, hosts, note }: TotalProps) {
  return (
    <Paper withBorder px="md" py="sm" role="group" aria-label={label}>
      <Group justify="space-between" wrap="nowrap" gap={4}>
        <Text fz="sm" fw={550}>
          {label}
        </Text>
        {badge}
      </Group>
      <Text fz="sm" c="dimmed" mt={6}>
        <Text span fz={28} fw={600} lh={1.2} lts="-0.02em" c={hosts ? "var(--td-text)" : "dimmed"}>
          {formatNumber(hosts)}
        </Text>{" "}
        {hosts === 1 ? "host" : "hosts"}
      </Text>
      <Text fz="xs" c="dimmed">
        {note}
      </Text>
    </Paper>
  );
}

const LEVELS = [
  { priority: "P0", key: "p0", label: "Failing" },
  { priority: "P1", key: "p1", label: "Slowed" },
  { priority: "P2", key: "p2", label: "At risk" },
] as const;

export function FleetTotals({ summary }: { summary: Schemas["FleetSummary"] }) {
  const { hosts, unanalyzed_hosts: waiting, hosts_by_worst: worst, findings } = summary;
  return (
    <SimpleGrid cols={{ base: 2, sm: 4 }} spacing="sm">
      {LEVELS.map(({ priority, key, label }) => (
        <Total
          key={key}
          label={label}
          badge={<PriorityBadge priority={priority} />}
          hosts={worst[key]}
          note={plural(findings[key], "open finding")}
        />
      ))}
      <Total
        label="No findings"
        badge={
          <Tag tone="good">
            <CircleCheck size={13} aria-hidden />
          </Tag>
        }
        hosts={hosts - waiting - worst.p0 - worst.p1 - worst.p2}
        note={waiting ? `${plural(waiting, "other")} not analysed` : "In the checks that could run"}
      />
    </SimpleGrid>
  );
}
