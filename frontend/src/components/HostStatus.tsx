import { Group } from "@mantine/core";
import { Archive, CircleAlert, CircleCheck, Clock, WifiOff } from "lucide-react";

import type { Schemas } from "@/api/client";

import { PriorityBadge } from "./PriorityBadge";
import { Tag } from "./Tag";

/** A host's open findings by priority. One that was never analysed is unknown, not healthy. */
export function HostStatus({ host }: { host: Schemas["HostSummary"] }) {
  const { p0, p1, p2 } = host.counts;
  const quiet = p0 + p1 + p2 === 0 && !host.analysis_error;
  return (
    <Group gap={6}>
      {p0 > 0 && <PriorityBadge priority="P0" count={p0} />}
      {p1 > 0 && <PriorityBadge priority="P1" count={p1} />}
      {p2 > 0 && <PriorityBadge priority="P2" count={p2} />}
      {host.analysis_error && (
        <Tag tone="warn" icon={CircleAlert}>
          Analysis failed
        </Tag>
      )}
      {quiet &&
        (host.observed_at ? (
          <Tag tone="good" icon={CircleCheck}>
            No findings
          </Tag>
        ) : (
          <Tag icon={Clock}>Not analysed yet</Tag>
        ))}
      {host.silent && (
        <Tag tone="warn" icon={WifiOff} title="Its agent has stopped, so its findings may be old">
          Silent
        </Tag>
      )}
      {host.retired_at && <Tag icon={Archive}>Retired</Tag>}
    </Group>
  );
}
