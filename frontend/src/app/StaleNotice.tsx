import { Alert } from "@mantine/core";
import { useQueryClient } from "@tanstack/react-query";
import { CloudOff } from "lucide-react";
import { useCallback, useSyncExternalStore } from "react";

/** Warns when a refresh fails, so that old results are never taken for current ones. */
export function StaleNotice() {
  const cache = useQueryClient().getQueryCache();
  const subscribe = useCallback(
    (notify: () => void) => cache.subscribe(() => queueMicrotask(notify)),
    [cache],
  );
  const cause = useSyncExternalStore(
    subscribe,
    () =>
      cache.findAll({ type: "active" }).find(({ state }) => state.error && state.data !== undefined)
        ?.state.error?.message,
  );
  if (!cause) return null;
  return (
    <Alert color="yellow" mb="lg" p="sm" icon={<CloudOff size={16} aria-hidden />}>
      This page may be out of date. {cause}
    </Alert>
  );
}
