import { lazy } from "react";

import type { Feature } from "@/lib/features";

export default {
  changePanels: [{ id: "tickets", order: 20, Component: lazy(() => import("./Tickets")) }],
} satisfies Feature;
