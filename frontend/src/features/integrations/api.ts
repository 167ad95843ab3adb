import { api, type Schemas, unwrap } from "@/api/client";
import { pagedQuery } from "@/api/paging";

export type Integration = Schemas["IntegrationOut"];

const ONE = "/api/v1/integrations/{integration_id}";
const byId = (integration_id: string) => ({ params: { path: { integration_id } } });

export const integrationsQuery = pagedQuery(["integrations"], (cursor) =>
  unwrap(api.GET("/api/v1/integrations", { params: { query: { cursor } } })),
);

export const saveIntegration = (body: Schemas["IntegrationForm"], id?: string) =>
  id
    ? unwrap(api.PUT(ONE, { ...byId(id), body }))
    : unwrap(api.POST("/api/v1/integrations", { body }));

export const removeIntegration = (id: string) => unwrap(api.DELETE(ONE, byId(id)));

export const testIntegration = (id: string) => unwrap(api.POST(`${ONE}/test`, byId(id)));
