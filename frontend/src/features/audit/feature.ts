import { lazy } from "react";

import type { Feature } from "@/lib/features";

export default {
  settings: [
    {
      label: "Audit log",
      path: "audit",
      order: 80,
      adminOnly: true,
      Component: lazy(() => import("./AuditLog")),
    },
  ],
} satisfies Feature;
