import { queryOptions, useMutation } from "@tanstack/react-query";

import { api, unwrap } from "@/api/client";
import type { Fields } from "@/components/Form";

// Both are static, because the one-time link stops working the moment its form succeeds.
const ONCE = { staleTime: "static", refetchInterval: false } as const;

export const setupQuery = queryOptions({
  ...ONCE,
  queryKey: ["setup"],
  queryFn: () => unwrap(api.GET("/api/v1/setup")),
});

export const invitationQuery = (token: string) =>
  queryOptions({
    ...ONCE,
    queryKey: ["invitation", token],
    queryFn: () => unwrap(api.POST("/api/v1/invitations/preview", { body: { token } })),
  });

/** Starts a session, then loads the page afresh so that nothing of an earlier user's remains. */
export function useStartSession(request: (fields: Fields) => Promise<unknown>, destination = "/") {
  const action = useMutation({
    mutationFn: request,
    onSuccess: () => location.replace(destination),
  });
  return { ...action, isPending: action.isPending || action.isSuccess };
}
