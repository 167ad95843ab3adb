import { api, type Schemas, unwrap } from "./client";
import { pagedQuery } from "./paging";

export type Bundle = Schemas["BundleSummary"];

/** A host's bundles, the newest first, in pages large enough to choose from. */
export const bundleChoicesQuery = (host_id: string) =>
  pagedQuery(["hosts", host_id, "bundle-choices"], (cursor) =>
    unwrap(
      api.GET("/api/v1/hosts/{host_id}/bundles", {
        params: { path: { host_id }, query: { cursor, limit: 200 } },
      }),
    ),
  );
