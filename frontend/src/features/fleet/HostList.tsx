import { Anchor, NativeSelect, Table, Text, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { Search, SearchX } from "lucide-react";
import { Link, useSearchParams } from "react-router";

import type { Schemas } from "@/api/client";
import { tagsQuery } from "@/api/tags";
import { HostStatus } from "@/components/HostStatus";
import { LoadMore } from "@/components/LoadMore";
import { Section } from "@/components/Section";
import { EmptyState, Loaded } from "@/components/States";
import { Time } from "@/components/Time";

import { hostsQuery } from "./api";
import classes from "./HostList.module.css";

type Host = Schemas["HostSummary"];

function HostRow({ host }: { host: Host }) {
  const waiting = host.last_seen_at ? "Analysing its first bundle" : "Waiting for its first bundle";
  const note = host.observed_at ? "None in the checks that ran" : waiting;
  return (
    <Table.Tr className={classes.row}>
      <Table.Td>
        <Anchor
          component={Link}
          to={`/hosts/${host.id}`}
          className={classes.link}
          c="var(--td-text)"
          fz="md"
          fw={600}
        >
          {host.hostname}
        </Anchor>
        <Text fz="xs" c="dimmed" lineClamp={1}>
          {[host.services.join(", "), ...host.tags].filter(Boolean).join(" · ")}
        </Text>
      </Table.Td>
      <Table.Td>
        <HostStatus host={host} />
      </Table.Td>
      <Table.Td c={host.top_finding ? undefined : "dimmed"}>
        {host.top_finding?.title ?? host.analysis_error ?? note}
      </Table.Td>
      <Table.Td c="dimmed" ta="right" className={classes.seen}>
        <Time value={host.last_seen_at} />
      </Table.Td>
    </Table.Tr>
  );
}

function HostTable({ hosts }: { hosts: Host[] }) {
  if (hosts.length === 0) {
    return (
      <EmptyState icon={SearchX} title="No host matches">
        Try a shorter part of its name, or another tag.
      </EmptyState>
    );
  }
  return (
    <Table aria-label="Hosts" highlightOnHover className={classes.table}>
      <Table.Thead>
        <Table.Tr>
          <Table.Th w="26%">Host</Table.Th>
          <Table.Th w={250}>Open findings</Table.Th>
          <Table.Th>Top finding</Table.Th>
          <Table.Th ta="right">Last seen</Table.Th>
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {hosts.map((host) => (
          <HostRow key={host.id} host={host} />
        ))}
      </Table.Tbody>
    </Table>
  );
}

export function HostList() {
  const [params, setParams] = useSearchParams();
  const typed = params.get("q") ?? "";
  const [search] = useDebouncedValue(typed.trim(), 200);
  const tag = params.get("tag") ?? "";
  const hosts = useInfiniteQuery(hostsQuery(search, tag ? [tag] : []));
  const known = useQuery(tagsQuery).data?.map(({ name }) => name) ?? [];
  const filter = (changed: { q?: string; tag?: string }) =>
    setParams(
      Object.entries({ q: typed, tag, ...changed }).filter(([, value]) => value),
      { replace: true, preventScrollReset: true, flushSync: true },
    );
  const tagBox = (known.length > 0 || tag) && (
    <NativeSelect
      aria-label="Filter by tag"
      data={[{ value: "", label: "All tags" }, ...new Set([...known, tag].filter(Boolean))]}
      value={tag}
      onChange={({ target }) => filter({ tag: target.value })}
    />
  );
  const searchBox = (
    <TextInput
      type="search"
      aria-label="Search hosts"
      placeholder="Search hosts"
      maxLength={255}
      leftSection={<Search size={15} />}
      value={typed}
      onChange={({ target }) => filter({ q: target.value })}
    />
  );
  return (
    <Section
      title="Hosts"
      description="The most urgent first."
      actions={
        <>
          {tagBox}
          {searchBox}
        </>
      }
      variant="flush"
    >
      <Loaded query={hosts}>{(items) => <HostTable hosts={items} />}</Loaded>
      <LoadMore query={hosts} />
    </Section>
  );
}
