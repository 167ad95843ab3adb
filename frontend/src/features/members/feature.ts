import { lazy } from "react";

import type { Feature } from "@/lib/features";

export default {
  settings: [
    { label: "Members", path: "members", order: 10, Component: lazy(() => import("./Members")) },
  ],
} satisfies Feature;
