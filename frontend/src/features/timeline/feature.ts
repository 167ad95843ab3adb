import { lazy } from "react";

import type { Feature } from "@/lib/features";

export default {
  hostTabs: [
    { label: "Timeline", path: "timeline", order: 40, Component: lazy(() => import("./Timeline")) },
  ],
} satisfies Feature;
