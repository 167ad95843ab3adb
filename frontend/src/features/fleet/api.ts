import { keepPreviousData, queryOptions } from "@tanstack/react-query";

import { api, unwrap } from "@/api/client";
import { pagedQuery } from "@/api/paging";

export const fleetQuery = queryOptions({
  queryKey: ["fleet"],
  queryFn: () => unwrap(api.GET("/api/v1/fleet")),
});

export const hostsQuery = (q: string) => ({
  ...pagedQuery(["hosts", { q }], (cursor) =>
    unwrap(api.GET("/api/v1/hosts", { params: { query: { q, cursor } } })),
  ),
  placeholderData: keepPreviousData,
});
