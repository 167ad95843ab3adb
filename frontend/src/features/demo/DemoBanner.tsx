import { Group, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { FlaskConical } from "lucide-react";

import { demoQuery } from "@/api/demo";
import { useHasRole } from "@/api/session";

import { RemoveDemo } from "./RemoveDemo";

export default function DemoBanner() {
  const isAdmin = useHasRole("admin");
  if (!useQuery(demoQuery).data?.hosts) return null;
  return (
    <Group
      role="note"
      aria-label="Demo"
      gap="xs"
      px="sm"
      py={6}
      mb="lg"
      bg="var(--td-accent-bg)"
      bdrs="md"
      wrap="nowrap"
    >
      <FlaskConical size={15} color="var(--td-accent)" aria-hidden />
      <Text fz="sm" flex={1}>
        <b>Demo.</b> Hosts named demo-… are recordings from TuneDiff’s lab, not your machines.
      </Text>
      {isAdmin && <RemoveDemo size="compact-xs" flex="none" />}
    </Group>
  );
}
