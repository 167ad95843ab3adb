import { FlaskConical } from "lucide-react";
import { lazy } from "react";

import type { Feature } from "@/lib/features";

export default {
  nav: [{ label: "Experiments", to: "/experiments", icon: FlaskConical, order: 22 }],
  routes: [
    {
      path: "/experiments",
      lazy: async () => ({ Component: (await import("./ExperimentList")).ExperimentsPage }),
    },
    {
      path: "/experiments/:experimentId",
      lazy: async () => ({ Component: (await import("./ExperimentPage")).ExperimentPage }),
    },
  ],
  hostTabs: [
    {
      label: "Experiments",
      path: "experiments",
      order: 22,
      Component: lazy(() => import("./HostExperiments")),
    },
  ],
  changePanels: [{ id: "experiments", order: 8, Component: lazy(() => import("./ChangeTrials")) }],
} satisfies Feature;
