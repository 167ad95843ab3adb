import { lazy } from "react";

import type { Feature } from "@/lib/features";

export default {
  settings: [
    {
      label: "Organisation",
      path: "organisation",
      order: 85,
      adminOnly: true,
      Component: lazy(() => import("./Organisation")),
    },
  ],
} satisfies Feature;
