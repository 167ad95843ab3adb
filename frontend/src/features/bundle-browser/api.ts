import { queryOptions } from "@tanstack/react-query";

import { api, unwrap } from "@/api/client";

const NEVER_CHANGES = { staleTime: "static", refetchInterval: false } as const;

export const filesQuery = (bundle_id: string) =>
  queryOptions({
    queryKey: ["bundles", bundle_id, "files"],
    queryFn: () =>
      unwrap(api.GET("/api/v1/bundles/{bundle_id}/files", { params: { path: { bundle_id } } })),
    ...NEVER_CHANGES,
  });

export const fileQuery = (bundle_id: string, path: string) =>
  queryOptions({
    queryKey: ["bundles", bundle_id, "files", path],
    queryFn: () =>
      unwrap(
        api.GET("/api/v1/bundles/{bundle_id}/file", {
          params: { path: { bundle_id }, query: { path } },
        }),
      ),
    ...NEVER_CHANGES,
  });
