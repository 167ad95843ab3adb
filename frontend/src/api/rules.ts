import { queryOptions } from "@tanstack/react-query";

import { api, unwrap } from "./client";

/** The catalogue, by rule id. */
export const rulesQuery = queryOptions({
  queryKey: ["rules"],
  queryFn: () => unwrap(api.GET("/api/v1/rules")),
  select: ({ items }) => new Map(items.map((rule) => [rule.id, rule])),
  staleTime: "static",
  refetchInterval: false,
});
