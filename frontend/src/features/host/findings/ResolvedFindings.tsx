import { Stack } from "@mantine/core";
import { useInfiniteQuery } from "@tanstack/react-query";

import { LoadMore } from "@/components/LoadMore";
import { Section } from "@/components/Section";
import { Loaded } from "@/components/States";

import { findingsQuery } from "../api";
import { FindingCard } from "./FindingCard";

export function ResolvedFindings({ hostId }: { hostId: string }) {
  const query = useInfiniteQuery(findingsQuery(hostId, "resolved"));
  if (query.isPending || query.data?.length === 0) return null;
  return (
    <Section
      title="Resolved findings"
      description="A later capture no longer showed these. Each keeps its last evidence."
      variant="plain"
    >
      <Stack gap="sm">
        <Loaded query={query}>
          {(findings) =>
            findings.map((finding) => <FindingCard key={finding.id} finding={finding} />)
          }
        </Loaded>
      </Stack>
      <LoadMore query={query} />
    </Section>
  );
}
