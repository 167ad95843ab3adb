import { queryOptions } from "@tanstack/react-query";

import { api, type Schemas, unwrap } from "@/api/client";
import { pagedQuery } from "@/api/paging";

export type LoadTest = Schemas["LoadTestOut"];
export type Phase = Schemas["LoadTestPhase"];

export function loadTestsQuery(hostId: string, changeId?: string) {
  return pagedQuery(["load-tests", hostId, changeId], (cursor) =>
    unwrap(
      api.GET("/api/v1/hosts/{host_id}/load-tests", {
        params: { path: { host_id: hostId }, query: { change_id: changeId, cursor } },
      }),
    ),
  );
}

export function comparisonQuery(before: string, after: string) {
  return queryOptions({
    queryKey: ["load-test-comparison", before, after],
    queryFn: () =>
      unwrap(api.GET("/api/v1/load-tests/comparison", { params: { query: { before, after } } })),
    refetchInterval: false,
  });
}

export function hostChangesQuery(hostId: string) {
  return queryOptions({
    queryKey: ["load-test-changes", hostId],
    queryFn: () => unwrap(api.GET("/api/v1/changes", { params: { query: { host_id: hostId } } })),
    select: ({ items }) => items,
  });
}

export function uploadResult(
  hostId: string,
  content: Blob,
  query: { phase: Phase; change_id?: string; name: string },
) {
  return unwrap(
    api.POST("/api/v1/hosts/{host_id}/load-tests", {
      params: { path: { host_id: hostId }, query },
      // The bytes go as they are, so the server sees the file's real encoding.
      body: "",
      bodySerializer: () => content,
      headers: { "Content-Type": "application/octet-stream" },
    }),
  );
}

export function deleteLoadTest(id: string) {
  return unwrap(
    api.DELETE("/api/v1/load-tests/{load_test_id}", { params: { path: { load_test_id: id } } }),
  );
}

export const originalUrl = (test: LoadTest) => `/api/v1/load-tests/${test.id}/original`;
