import { queryOptions } from "@tanstack/react-query";

import { api, type Schemas, unwrap } from "@/api/client";
import { pagedQuery } from "@/api/paging";

// The client widens tuples, so a response is not quite `Schemas["ChangeDetail"]`.
export type Change = Awaited<ReturnType<typeof createChange>>;
export type ChangeHost = Change["hosts"][number];
export type ChangeState = Schemas["ChangeState"];
export type ChangeAction = Schemas["ChangeAction"];
export type Action = Exclude<ChangeAction, "create">;

export function changesQuery(filter: { host_id?: string; state?: ChangeState[] }) {
  return pagedQuery(["changes", filter], (cursor) =>
    unwrap(api.GET("/api/v1/changes", { params: { query: { ...filter, cursor } } })),
  );
}

export function changeQuery(id: string) {
  return queryOptions({
    queryKey: ["change", id],
    queryFn: () =>
      unwrap(api.GET("/api/v1/changes/{change_id}", { params: { path: { change_id: id } } })),
  });
}

export function createChange(body: Schemas["NewChange"]) {
  return unwrap(api.POST("/api/v1/changes", { body }));
}

/** The hash says which diffs the person saw, so the server refuses a verdict on any others. */
export function act(id: string, action: Action, body: { content_hash: string; comment: string }) {
  return unwrap(
    api.POST(`/api/v1/changes/{change_id}/${action}`, {
      params: { path: { change_id: id } },
      body,
    }),
  );
}

export const ticketUrl = (change: Change) => `/api/v1/changes/${change.id}/ticket`;

export const patchUrl = (change: Change, host: ChangeHost) =>
  `/api/v1/changes/${change.id}/patch?host_id=${host.id}`;
