import { Anchor, Box, Breadcrumbs, Group, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import type { ReactNode } from "react";
import { Link } from "react-router";

interface Props {
  /** The page's heading, and the browser tab's title. */
  title: string;
  parents?: { label: string; to: string }[];
  badge?: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
}

export function PageHeader({ title, parents, badge, description, actions }: Props) {
  useDocumentTitle(`${title} · TuneDiff`);
  return (
    <Box mb="lg">
      {parents && (
        <Box component="nav" aria-label="Breadcrumb" mb={8}>
          <Breadcrumbs fz="sm" separatorMargin={6}>
            {parents.map(({ label, to }) => (
              <Anchor key={to} component={Link} to={to} c="dimmed" truncate>
                {label}
              </Anchor>
            ))}
          </Breadcrumbs>
        </Box>
      )}
      <Group justify="space-between" align="flex-start" gap="sm">
        <Box flex="1 1 14rem" miw={0}>
          <Group gap="xs">
            <Title order={1}>{title}</Title>
            {badge}
          </Group>
          {description && (
            <Box c="dimmed" fz="sm" mt={4}>
              {description}
            </Box>
          )}
        </Box>
        {actions && <Group gap="xs">{actions}</Group>}
      </Group>
    </Box>
  );
}
