import { ActionIcon, Button, NativeSelect, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { ArrowDownUp, Search, X } from "lucide-react";

import { tagsQuery } from "@/api/tags";

import { ORDERS, STATUSES, useFilters } from "./filters";

const choices = (labels: Record<string, string>) =>
  Object.entries(labels).map(([value, label]) => ({ value, label }));

export function HostFilters() {
  const [{ q, tag, rule, status, sort, reverse }, change] = useFilters();
  const known = useQuery(tagsQuery).data?.map(({ name }) => name) ?? [];
  return (
    <>
      {rule && (
        <Button
          variant="light"
          aria-label={`Stop filtering by ${rule}`}
          rightSection={<X size={14} />}
          maw={240}
          onClick={() => change({ rule: "" })}
        >
          {rule}
        </Button>
      )}
      <TextInput
        type="search"
        aria-label="Search hosts"
        placeholder="Search hosts"
        maxLength={255}
        w={170}
        leftSection={<Search size={15} />}
        value={q}
        onChange={({ target }) => change({ q: target.value })}
      />
      <NativeSelect
        aria-label="Filter by status"
        data={choices({ "": "Any status", ...STATUSES })}
        value={status ?? ""}
        onChange={({ target }) => change({ status: target.value })}
      />
      {(known.length > 0 || tag) && (
        <NativeSelect
          aria-label="Filter by tag"
          maw={170}
          data={[{ value: "", label: "All tags" }, ...new Set([...known, tag].filter(Boolean))]}
          value={tag}
          onChange={({ target }) => change({ tag: target.value })}
        />
      )}
      <NativeSelect
        aria-label="Sort by"
        data={choices(ORDERS)}
        value={sort}
        onChange={({ target }) => change({ sort: target.value, reverse: "" })}
      />
      <ActionIcon
        variant={reverse ? "light" : "default"}
        size="input-sm"
        aria-label="Reverse the order"
        title="Reverse the order"
        aria-pressed={reverse}
        onClick={() => change({ reverse: reverse ? "" : "true" })}
      >
        <ArrowDownUp size={15} />
      </ActionIcon>
    </>
  );
}
