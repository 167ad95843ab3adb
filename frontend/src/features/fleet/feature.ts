import { Server } from "lucide-react";

import type { Feature } from "@/lib/features";

export default {
  nav: [{ label: "Fleet", to: "/", icon: Server, order: 10, covers: ["/hosts"] }],
  routes: [
    { index: true, lazy: async () => ({ Component: (await import("./FleetPage")).FleetPage }) },
  ],
} satisfies Feature;
