import { MutationCache, QueryClient } from "@tanstack/react-query";

import { ApiError } from "@/api/errors";

const REFRESH_MS = 5000;

/** Asking again will not change a 4xx. */
const isRefusal = (error: unknown) =>
  error instanceof ApiError && error.status >= 400 && error.status < 500;

export const queryClient: QueryClient = new QueryClient({
  defaultOptions: {
    // The server may be on this machine, so the browser's idea of being offline does not count.
    queries: {
      networkMode: "always",
      refetchInterval: ({ state }) => (isRefusal(state.error) ? false : REFRESH_MS),
      retry: (failures, error) => failures < 1 && !isRefusal(error),
    },
    mutations: { networkMode: "always" },
  },
  // A write can show up on any page, so refresh whatever is on screen.
  mutationCache: new MutationCache({ onSuccess: () => void queryClient.invalidateQueries() }),
});
