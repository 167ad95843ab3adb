import { keepPreviousData, queryOptions } from "@tanstack/react-query";

import { api, unwrap } from "@/api/client";
import { pagedQuery } from "@/api/paging";

export const fleetQuery = queryOptions({
  queryKey: ["fleet"],
  queryFn: () => unwrap(api.GET("/api/v1/fleet")),
});

export const hostsQuery = (q: string, tag: string[]) => ({
  ...pagedQuery(["hosts", { q, tag }], (cursor) =>
    unwrap(api.GET("/api/v1/hosts", { params: { query: { q, tag, cursor } } })),
  ),
  placeholderData: keepPreviousData,
});
