import { Table } from "@mantine/core";
import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";

import { LoadMore } from "./LoadMore";
import { ScrollTable } from "./ScrollTable";
import { Loaded } from "./States";

interface Props<T> {
  label: string;
  query: UseInfiniteQueryResult<T[]>;
  columns: string[];
  /** Shown in place of a table without rows. */
  empty?: ReactNode;
  /** One item's cells. */
  children: (item: T) => ReactNode;
}

/** A `pagedQuery` as a table, with its loading, error and empty states. */
export function PagedTable<T extends { id: string }>({
  label,
  query,
  columns,
  empty,
  children,
}: Props<T>) {
  const table = (items: T[]) => (
    <>
      <ScrollTable label={label} minWidth={columns.length * 110}>
        <Table.Thead>
          <Table.Tr>
            {columns.map((column) => (
              <Table.Th key={column}>{column}</Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {items.map((item) => (
            <Table.Tr key={item.id}>{children(item)}</Table.Tr>
          ))}
        </Table.Tbody>
      </ScrollTable>
      <LoadMore query={query} />
    </>
  );
  return <Loaded query={query}>{(items) => (items.length > 0 ? table(items) : empty)}</Loaded>;
}
