import { lazy } from "react";

import type { Feature } from "@/lib/features";

export default {
  hostActions: [{ id: "collect", order: 20, Component: lazy(() => import("./CollectNow")) }],
  hostTabs: [
    { label: "Agent", path: "agent", order: 90, Component: lazy(() => import("./AgentTab")) },
  ],
} satisfies Feature;
