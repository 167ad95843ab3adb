import { Button, Table, Text } from "@mantine/core";
import { useInfiniteQuery } from "@tanstack/react-query";
import { Archive, CircleAlert, Clock, Download } from "lucide-react";

import type { Schemas } from "@/api/client";
import { PagedTable } from "@/components/PagedTable";
import { Section } from "@/components/Section";
import { EmptyState } from "@/components/States";
import { Tag } from "@/components/Tag";
import { Time } from "@/components/Time";
import { capitalise, formatBytes, formatDuration, plural } from "@/lib/format";

import { bundlesQuery } from "./api";

function Result({ bundle }: { bundle: Schemas["BundleSummary"] }) {
  if (bundle.state === "failed") {
    return (
      <>
        <Tag tone="bad" icon={CircleAlert}>
          Failed
        </Tag>
        <Text fz="xs" c="dimmed" mt={4}>
          {bundle.error}
        </Text>
      </>
    );
  }
  if (bundle.finding_count === null) return <Tag icon={Clock}>Analysing</Tag>;
  return bundle.finding_count === 0 ? "No findings" : plural(bundle.finding_count, "finding");
}

export default function BundlesTab({ hostId }: { hostId: string }) {
  const bundles = useInfiniteQuery(bundlesQuery(hostId));
  return (
    <Section
      title="Bundles"
      description="What the agent uploaded. Each is a .tar.gz of plain text that you can open and read."
      variant="flush"
    >
      <PagedTable
        label="Bundles"
        query={bundles}
        columns={["Captured", "Result", "Length", "Trigger", "Size", "Archive"]}
        empty={
          <EmptyState icon={Archive} title="No bundles yet">
            Start the agent on the host, and its first one follows.
          </EmptyState>
        }
      >
        {(bundle) => (
          <>
            <Table.Td>
              <Time value={bundle.started_at} absolute />
            </Table.Td>
            <Table.Td>
              <Result bundle={bundle} />
            </Table.Td>
            <Table.Td>{formatDuration(Math.round(bundle.seconds))}</Table.Td>
            <Table.Td>{capitalise(bundle.trigger)}</Table.Td>
            <Table.Td>{formatBytes(bundle.size_bytes)}</Table.Td>
            <Table.Td w={1}>
              <Button
                component="a"
                href={`/api/v1/bundles/${bundle.id}/download`}
                download
                variant="default"
                size="compact-sm"
                leftSection={<Download size={14} />}
              >
                Download
              </Button>
            </Table.Td>
          </>
        )}
      </PagedTable>
    </Section>
  );
}
