import { queryOptions } from "@tanstack/react-query";

import { api, unwrap } from "./client";

/** The host tags in use, with how many hosts have each. */
export const tagsQuery = queryOptions({
  queryKey: ["tags"],
  queryFn: async () => (await unwrap(api.GET("/api/v1/tags"))).items,
});
