import { BookOpen } from "lucide-react";
import { lazy } from "react";

import type { Feature } from "@/lib/features";

export default {
  nav: [{ label: "Rules", to: "/rules", icon: BookOpen, order: 60 }],
  routes: [
    { path: "/rules", lazy: async () => ({ Component: (await import("./RulesPage")).RulesPage }) },
  ],
  settings: [
    { label: "Mutes", path: "mutes", order: 40, Component: lazy(() => import("./Mutes")) },
    { label: "Analysis", path: "analysis", order: 42, Component: lazy(() => import("./Analysis")) },
  ],
} satisfies Feature;
