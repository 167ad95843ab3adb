import { Button, Group, NativeSelect, Paper, Table, Text, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { Download, ScrollText } from "lucide-react";
import type { ChangeEvent } from "react";
import { useSearchParams } from "react-router";

import { api, type Schemas, unwrap } from "@/api/client";
import { pagedQuery } from "@/api/paging";
import { PagedTable } from "@/components/PagedTable";
import { Section } from "@/components/Section";
import { EmptyState } from "@/components/States";
import { Tag } from "@/components/Tag";
import { Time } from "@/components/Time";
import { localZone } from "@/lib/time";

import { describeDetail, inWords, toFilters } from "./entries";

const WRAP = { overflowWrap: "anywhere" } as const;
const KINDS: Partial<Record<Schemas["ActorKind"], string>> = { token: "API token", agent: "Agent" };
const OUTCOMES = [
  { value: "", label: "Any" },
  { value: "done", label: "Done" },
  { value: "refused", label: "Refused" },
];

function Filters() {
  const [params, setParams] = useSearchParams();
  const actions = useQuery({
    queryKey: ["audit", "actions"],
    queryFn: () => unwrap(api.GET("/api/v1/audit/actions")),
    refetchInterval: false,
  });
  const change = (name: string) => (event: ChangeEvent<HTMLInputElement | HTMLSelectElement>) => {
    const next = new URLSearchParams(location.search);
    if (event.target.value) next.set(name, event.target.value);
    else next.delete(name);
    setParams(next, { replace: true, preventScrollReset: true });
  };
  const typed = (name: string) => ({
    defaultValue: params.get(name) ?? "",
    onChange: change(name),
  });
  const chosen = (name: string) => ({ value: params.get(name) ?? "", onChange: change(name) });
  const names = (actions.data?.items ?? []).map((value) => ({ value, label: inWords(value) }));
  return (
    <Group gap="xs" mb="sm" align="flex-end" role="search" aria-label="Audit log">
      <TextInput
        {...typed("q")}
        type="search"
        label="Actor or target"
        flex="1 1 12rem"
        maxLength={255}
      />
      <NativeSelect
        {...chosen("action")}
        label="Action"
        data={[{ value: "", label: "Any" }, ...names]}
      />
      <NativeSelect {...chosen("outcome")} label="Outcome" data={OUTCOMES} />
      <TextInput {...typed("from")} type="date" label={`From (${localZone()})`} />
      <TextInput {...typed("to")} type="date" label="To" />
    </Group>
  );
}

function Cells({ entry }: { entry: Schemas["AuditEntryOut"] }) {
  const small = (text: string) => (
    <Text fz="xs" c="dimmed">
      {text}
    </Text>
  );
  return (
    <>
      <Table.Td c="dimmed" w={1}>
        <Time value={entry.created_at} absolute />
      </Table.Td>
      <Table.Td style={WRAP} miw={120}>
        {entry.actor_name}
        {small([KINDS[entry.actor_kind], entry.address].filter(Boolean).join(" · "))}
      </Table.Td>
      <Table.Td style={WRAP} w="40%">
        <Text span inherit fw={550}>
          {inWords(entry.action)}
        </Text>{" "}
        {entry.outcome === "refused" && <Tag tone="bad">Refused</Tag>}
        {small(describeDetail(entry.detail))}
      </Table.Td>
      <Table.Td style={WRAP} miw={140}>
        {entry.target_name ?? entry.target_id}
        {small(inWords(entry.target_type ?? ""))}
      </Table.Td>
    </>
  );
}

export default function AuditLog() {
  const [params] = useSearchParams();
  const filters = new URLSearchParams(toFilters(params)).toString();
  const [settled] = useDebouncedValue(filters, 200);
  const query = Object.fromEntries(new URLSearchParams(settled));
  const entries = useInfiniteQuery({
    ...pagedQuery(["audit", query], (cursor) =>
      unwrap(api.GET("/api/v1/audit", { params: { query: { ...query, cursor } } })),
    ),
    placeholderData: keepPreviousData,
  });
  const exports = ["csv", "json"].map((format) => (
    <Button
      key={format}
      component="a"
      href={`/api/v1/audit/export?format=${format}&${filters}`}
      download
      variant="default"
      leftSection={<Download size={15} />}
    >
      Export {format.toUpperCase()}
    </Button>
  ));
  return (
    <Section
      title="Audit log"
      description="Who did what. Nobody can change or delete an entry. Exports follow the filters."
      actions={exports}
      variant="plain"
    >
      <Filters />
      <Paper withBorder style={{ overflow: "hidden" }}>
        <PagedTable
          label="Audit entries"
          query={entries}
          columns={["When", "Actor", "Action", "Target"]}
          empty={
            <EmptyState icon={ScrollText} title="No entries match">
              Widen the dates, or clear a filter.
            </EmptyState>
          }
        >
          {(entry) => <Cells entry={entry} />}
        </PagedTable>
      </Paper>
    </Section>
  );
}
