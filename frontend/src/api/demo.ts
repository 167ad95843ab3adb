import { queryOptions } from "@tanstack/react-query";

import { api, unwrap } from "./client";

export const demoQuery = queryOptions({
  queryKey: ["demo"],
  queryFn: () => unwrap(api.GET("/api/v1/demo")),
  refetchInterval: 60_000,
});

export const loadDemo = () => unwrap(api.POST("/api/v1/demo"));
