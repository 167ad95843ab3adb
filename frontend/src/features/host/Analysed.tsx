import { Paper } from "@mantine/core";
import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { Clock } from "lucide-react";
import type { ReactNode } from "react";

import type { Schemas } from "@/api/client";
import { Command } from "@/components/Command";
import { EmptyState, ErrorState, LoadingState } from "@/components/States";

import { bundlesQuery, hostQuery } from "./api";

interface Props {
  hostId: string;
  children: (analysis: Schemas["Analysis"]) => ReactNode;
}

/** Gives its children the host's latest analysis, or says why there is none yet. */
export function Analysed({ hostId, children }: Props) {
  const { data: host } = useQuery(hostQuery(hostId));
  const bundles = useInfiniteQuery({ ...bundlesQuery(hostId), enabled: !host?.analysis });
  if (host?.analysis) return children(host.analysis);
  if (bundles.isPending) return <LoadingState />;
  if (bundles.isLoadingError)
    return <ErrorState error={bundles.error} onRetry={() => bundles.refetch()} />;
  return (
    <Paper withBorder>
      {bundles.data?.length ? (
        <EmptyState icon={Clock} title="No analysis yet">
          A bundle has arrived. Results appear here as soon as one is analysed.
        </EmptyState>
      ) : (
        <EmptyState
          icon={Clock}
          title="Waiting for the first bundle"
          action={<Command>sudo tunediff-agent run</Command>}
        >
          Results appear here by themselves. If the agent is not running yet, start it on the host.
        </EmptyState>
      )}
    </Paper>
  );
}
