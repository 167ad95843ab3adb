import { Box, NativeSelect } from "@mantine/core";
import { useInfiniteQuery } from "@tanstack/react-query";
import { History } from "lucide-react";

import { api, unwrap } from "@/api/client";
import { pagedQuery } from "@/api/paging";
import { LoadMore } from "@/components/LoadMore";
import { Section } from "@/components/Section";
import { EmptyState, Loaded } from "@/components/States";
import { Time } from "@/components/Time";
import { useUrlState } from "@/lib/useUrlState";

import { describe } from "./describe";
import { type Entry, foldBundles, type Run } from "./entries";
import classes from "./Timeline.module.css";

const KINDS: { value: Entry["kind"]; label: string }[] = [
  { value: "finding", label: "Findings" },
  { value: "settings", label: "Changed settings" },
  { value: "change", label: "Changes" },
  { value: "load-test", label: "Load tests" },
  { value: "experiment", label: "Experiments" },
  { value: "bundle", label: "Bundles" },
];

const timelineQuery = (host_id: string, kind: Entry["kind"] | undefined) =>
  pagedQuery(["hosts", host_id, "timeline", kind], (cursor) =>
    unwrap(
      api.GET("/api/v1/hosts/{host_id}/timeline", {
        params: { path: { host_id }, query: { kind: kind && [kind], cursor, limit: 200 } },
      }),
    ),
  );

function Row({ run, hostId }: { run: Run; hostId: string }) {
  const { icon: Icon, tone = "muted", what, subject, detail } = describe(run, hostId);
  return (
    <li className={classes.entry}>
      <span className={classes.icon}>
        <Icon size={14} color={`var(--td-${tone})`} aria-hidden />
      </span>
      <div className={classes.body}>
        <Box component="span" fw={600} mr={8}>
          {what}
        </Box>{" "}
        {subject}
        <Box c="dimmed" fz="xs">
          {detail}
        </Box>
      </div>
      <span className={classes.time}>
        <Time value={run.entry.at} absolute />
      </span>
    </li>
  );
}

export default function Timeline({ hostId }: { hostId: string }) {
  const [param, change] = useUrlState();
  const kind = KINDS.find(({ value }) => value === param("kind"))?.value;
  const entries = useInfiniteQuery(timelineQuery(hostId, kind));
  const runsOf = (items: Entry[]) =>
    kind ? items.map((entry) => ({ entry, count: 1, since: entry.at })) : foldBundles(items);
  return (
    <Section
      title="Timeline"
      description="What happened on this host, the newest first."
      variant="plain"
      actions={
        <NativeSelect
          aria-label="Show"
          data={[{ value: "", label: "Everything" }, ...KINDS]}
          value={kind ?? ""}
          onChange={({ target }) => change({ kind: target.value })}
        />
      }
    >
      <Loaded query={entries}>
        {(items) =>
          items.length === 0 ? (
            <EmptyState icon={History} title="Nothing yet">
              Entries appear here as bundles arrive and changes are made.
            </EmptyState>
          ) : (
            <ol className={classes.list}>
              {runsOf(items).map((run) => (
                <Row key={run.entry.id} run={run} hostId={hostId} />
              ))}
            </ol>
          )
        }
      </Loaded>
      <LoadMore query={entries} />
    </Section>
  );
}
