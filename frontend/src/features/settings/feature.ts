import { Settings } from "lucide-react";

import type { Feature } from "@/lib/features";

export default {
  nav: [{ label: "Settings", to: "/settings", icon: Settings, order: 90 }],
  routes: [
    {
      path: "settings/:section?",
      lazy: async () => ({ Component: (await import("./SettingsPage")).SettingsPage }),
    },
  ],
} satisfies Feature;
