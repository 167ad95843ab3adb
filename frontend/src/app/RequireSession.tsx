import { useQuery } from "@tanstack/react-query";
import { Navigate, Outlet, useLocation } from "react-router";

import { SessionContext, sessionQuery } from "@/api/session";
import { ErrorState } from "@/components/States";

export function RequireSession() {
  const { data: session, error, refetch } = useQuery(sessionQuery);
  const { pathname, search, hash } = useLocation();
  if (session === undefined) return error && <ErrorState error={error} onRetry={refetch} />;
  if (session === null) {
    const next = pathname + search + hash;
    return (
      <Navigate
        replace
        to={next === "/" ? "/sign-in" : `/sign-in?${new URLSearchParams({ next })}`}
      />
    );
  }
  return (
    <SessionContext value={session}>
      <Outlet />
    </SessionContext>
  );
}
