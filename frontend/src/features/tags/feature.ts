import { lazy } from "react";

import type { Feature } from "@/lib/features";

export default {
  hostActions: [{ id: "tags", order: 10, Component: lazy(() => import("./HostTags")) }],
} satisfies Feature;
