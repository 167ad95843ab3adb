import { lazy } from "react";

import type { Feature } from "@/lib/features";

export default {
  settings: [
    {
      label: "Integrations",
      path: "integrations",
      order: 40,
      adminOnly: true,
      Component: lazy(() => import("./Integrations")),
    },
  ],
} satisfies Feature;
