import { Server } from "lucide-react";

import type { Feature } from "@/lib/features";

import { FleetPage } from "./FleetPage";

export default {
  nav: [{ label: "Fleet", to: "/", icon: Server, order: 10, covers: ["/hosts"] }],
  // Not lazy: most visits start here, and would wait for a second round of scripts.
  routes: [{ index: true, Component: FleetPage }],
} satisfies Feature;
