import { queryOptions } from "@tanstack/react-query";

import { api, unwrap } from "@/api/client";
import { postWithProgress } from "@/api/upload";

import type { NamedFile } from "./files";

export const formatsQuery = queryOptions({
  queryKey: ["import-formats"],
  queryFn: async () => (await unwrap(api.GET("/api/v1/import-formats"))).items,
  staleTime: "static",
  refetchInterval: false,
});

export const hostQuery = (host_id: string) =>
  queryOptions({
    queryKey: ["hosts", host_id],
    queryFn: () => unwrap(api.GET("/api/v1/hosts/{host_id}", { params: { path: { host_id } } })),
  });

export const hostsQuery = (q: string) =>
  queryOptions({
    queryKey: ["import-hosts", q],
    queryFn: async () =>
      (await unwrap(api.GET("/api/v1/hosts", { params: { query: { q, limit: 8 } } }))).items,
  });

export interface Upload {
  files: NamedFile[];
  /** Formats by the name of an input. */
  readAs: Record<string, string>;
  host: { host_id: string } | { hostname: string } | null;
}

export function upload<T>(
  path: "/api/v1/imports" | "/api/v1/imports/preview",
  { files, readAs, host }: Upload,
  onProgress: (fraction: number) => void,
): Promise<T> {
  const query = new URLSearchParams(host ?? {});
  for (const [name, format] of Object.entries(readAs)) query.append("read_as", `${name}=${format}`);
  const form = new FormData();
  for (const { name, data } of files) form.append("files", data, name);
  return postWithProgress(`${path}?${query}`, form, onProgress);
}
