import { createBrowserRouter } from "react-router";

import { LoadingState } from "@/components/States";
import { NotFoundPage } from "@/components/NotFoundPage";
import type { Slots } from "@/lib/features";

import { CrashPage } from "./CrashPage";
import { RequireSession } from "./RequireSession";
import { Shell } from "./Shell";

export function createRouter({ routes, publicRoutes }: Slots) {
  // The inner boundary keeps the navigation usable when one page fails.
  const pages = {
    ErrorBoundary: CrashPage,
    children: [...routes, { path: "*", Component: NotFoundPage }],
  };
  return createBrowserRouter([
    {
      ErrorBoundary: CrashPage,
      hydrateFallbackElement: <LoadingState />,
      children: [
        ...publicRoutes,
        { Component: RequireSession, children: [{ Component: Shell, children: [pages] }] },
      ],
    },
  ]);
}
