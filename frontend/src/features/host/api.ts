import { queryOptions } from "@tanstack/react-query";

import { api, type Schemas, unwrap } from "@/api/client";
import { pagedQuery } from "@/api/paging";

export const hostQuery = (host_id: string) =>
  queryOptions({
    queryKey: ["hosts", host_id],
    queryFn: () => unwrap(api.GET("/api/v1/hosts/{host_id}", { params: { path: { host_id } } })),
  });

export const findingsQuery = (host_id: string, state: Schemas["FindingState"]) =>
  pagedQuery(["hosts", host_id, "findings", state], (cursor) =>
    unwrap(
      api.GET("/api/v1/hosts/{host_id}/findings", {
        params: { path: { host_id }, query: { state, cursor } },
      }),
    ),
  );

export const bundlesQuery = (host_id: string) =>
  pagedQuery(["hosts", host_id, "bundles"], (cursor) =>
    unwrap(
      api.GET("/api/v1/hosts/{host_id}/bundles", {
        params: { path: { host_id }, query: { cursor } },
      }),
    ),
  );

export const rulesQuery = queryOptions({
  queryKey: ["rules"],
  queryFn: () => unwrap(api.GET("/api/v1/rules")),
  select: ({ items }) => new Map(items.map((rule) => [rule.id, rule])),
  staleTime: "static",
  refetchInterval: false,
});
