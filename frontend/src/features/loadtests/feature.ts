import { lazy } from "react";

import type { Feature } from "@/lib/features";

export default {
  hostTabs: [
    {
      label: "Load tests",
      path: "load-tests",
      order: 20,
      Component: lazy(async () => ({ default: (await import("./LoadTests")).HostLoadTests })),
    },
  ],
  changePanels: [
    {
      id: "load-tests",
      order: 10,
      Component: lazy(async () => ({ default: (await import("./LoadTests")).ChangeLoadTests })),
    },
  ],
} satisfies Feature;
