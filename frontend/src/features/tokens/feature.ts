import { lazy } from "react";

import type { Feature } from "@/lib/features";

export default {
  settings: [
    {
      label: "Tokens",
      path: "tokens",
      order: 20,
      adminOnly: true,
      Component: lazy(() => import("./Tokens")),
    },
  ],
} satisfies Feature;
