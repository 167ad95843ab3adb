import { lazy } from "react";

import type { Feature } from "@/lib/features";

export default {
  banners: [{ id: "demo", order: 10, Component: lazy(() => import("./DemoBanner")) }],
  settings: [
    {
      label: "Demo",
      path: "demo",
      order: 95,
      adminOnly: true,
      Component: lazy(() => import("./DemoSettings")),
    },
  ],
} satisfies Feature;
