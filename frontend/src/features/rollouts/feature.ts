import { lazy } from "react";

import type { Feature } from "@/lib/features";

export default {
  changeLeads: [{ id: "rollouts", order: 20, Component: lazy(() => import("./Rollouts")) }],
} satisfies Feature;
