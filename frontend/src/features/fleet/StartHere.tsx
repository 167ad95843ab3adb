import { Box, Button, Group, Paper, Text } from "@mantine/core";
import { useInfiniteQuery } from "@tanstack/react-query";
import { ArrowRight } from "lucide-react";
import { Link } from "react-router";

import { PriorityBadge } from "@/components/PriorityBadge";

import { hostsQuery } from "./api";

const EVERY_HOST = {
  q: "",
  tag: "",
  rule: "",
  status: undefined,
  sort: "urgency",
  reverse: false,
} as const;

/** The worst host, whatever the list below is filtered by. */
export function StartHere() {
  const host = useInfiniteQuery(hostsQuery(EVERY_HOST)).data?.[0];
  const finding = host?.top_finding;
  if (!host || !finding) return null;
  return (
    <Paper withBorder px="md" py="sm" bg="var(--td-sunken)" role="group" aria-label="Start here">
      <Group gap="sm">
        <Box flex="1 1 18rem" miw={0} style={{ overflowWrap: "anywhere" }}>
          <Group gap={8}>
            <PriorityBadge priority={finding.priority} />
            <Text fz="sm" c="dimmed">
              Most urgent: <b>{host.hostname}</b>
            </Text>
          </Group>
          <Text fz="lg" fw={600} mt={4}>
            {finding.title}
          </Text>
        </Box>
        <Button
          component={Link}
          to={`/hosts/${host.id}?finding=${finding.id}`}
          rightSection={<ArrowRight size={15} />}
        >
          See the evidence and the fix
        </Button>
      </Group>
    </Paper>
  );
}
