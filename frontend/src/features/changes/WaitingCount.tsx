import { useInfiniteQuery } from "@tanstack/react-query";

import { Tag } from "@/components/Tag";

import { changesQuery } from "./api";

export function WaitingCount() {
  const { data, hasNextPage } = useInfiniteQuery(changesQuery({ waiting_for_me: true }));
  if (!data?.length) return null;
  return (
    <Tag tone="info" title="Waiting for you">
      {data.length}
      {hasNextPage && "+"}
    </Tag>
  );
}
