import { queryOptions } from "@tanstack/react-query";

import { api, unwrap } from "@/api/client";
import { pagedQuery } from "@/api/paging";

export const thresholdsQuery = queryOptions({
  queryKey: ["thresholds"],
  queryFn: async () => (await unwrap(api.GET("/api/v1/thresholds"))).items,
});

export const mutesQuery = pagedQuery(["mutes"], (cursor) =>
  unwrap(api.GET("/api/v1/mutes", { params: { query: { cursor } } })),
);

export const retentionQuery = queryOptions({
  queryKey: ["retention"],
  queryFn: () => unwrap(api.GET("/api/v1/retention")),
});

export const deleteThreshold = (threshold_id: string) =>
  unwrap(api.DELETE("/api/v1/thresholds/{threshold_id}", { params: { path: { threshold_id } } }));

export const deleteMute = (mute_id: string) =>
  unwrap(api.DELETE("/api/v1/mutes/{mute_id}", { params: { path: { mute_id } } }));
