import { lazy } from "react";

import type { Feature } from "@/lib/features";

export default {
  hostTabs: [
    { label: "Raw files", path: "files", order: 85, Component: lazy(() => import("./FilesTab")) },
  ],
} satisfies Feature;
