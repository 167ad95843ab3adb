import type { Feature } from "@/lib/features";

import { SearchButton } from "./SearchButton";

export default {
  sidebar: [{ id: "search", order: 10, Component: SearchButton }],
} satisfies Feature;
