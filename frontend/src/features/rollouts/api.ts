import { infiniteQueryOptions, queryOptions } from "@tanstack/react-query";

import { api, type Schemas, unwrap } from "@/api/client";
import { pagedQuery } from "@/api/paging";

export type Rollout = Schemas["RolloutOut"];
export type Attempt = Schemas["AttemptOut"];
export type Candidate = Schemas["RolloutCandidate"];

const LIVE_MS = 1000;

export function rolloutsQuery(change_id: string, live: boolean) {
  const paged = pagedQuery(["rollouts", change_id], (cursor) =>
    unwrap(
      api.GET("/api/v1/changes/{change_id}/rollouts", {
        params: { path: { change_id }, query: { cursor, limit: 10 } },
      }),
    ),
  );
  return infiniteQueryOptions({ ...paged, ...(live && { refetchInterval: LIVE_MS }) });
}

export function previewQuery(change_id: string) {
  return queryOptions({
    queryKey: ["rollout-preview", change_id],
    queryFn: () =>
      unwrap(
        api.GET("/api/v1/changes/{change_id}/rollout-preview", { params: { path: { change_id } } }),
      ),
    gcTime: 0,
  });
}

export function startRollout(change_id: string, body: Schemas["NewRollout"]) {
  const params = { path: { change_id } };
  return unwrap(api.POST("/api/v1/changes/{change_id}/rollouts", { params, body }));
}

export function actOn(rollout_id: string, action: "confirm" | "cancel", comment: string) {
  const params = { path: { rollout_id } };
  return unwrap(api.POST(`/api/v1/rollouts/{rollout_id}/${action}`, { params, body: { comment } }));
}

export function rollBack(rollout_id: string, comment: string, host_ids?: string[]) {
  const params = { path: { rollout_id } };
  const body = { host_ids, comment };
  return unwrap(api.POST("/api/v1/rollouts/{rollout_id}/roll-back", { params, body }));
}
