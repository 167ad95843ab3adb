import { Box, Group, Paper, Title } from "@mantine/core";
import { type ReactNode, useId } from "react";

interface Props {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  /** `flush` is a card without padding, for tables. `plain` has no card, for content that is cards. */
  variant?: "card" | "flush" | "plain";
  children: ReactNode;
}

/** A titled part of a page, and a landmark of that name. */
export function Section({ title, description, actions, variant = "card", children }: Props) {
  const id = useId();
  return (
    <Box component="section" aria-labelledby={id} miw={0}>
      <Group justify="space-between" align="flex-end" gap="xs" mb="sm">
        <Box flex="1 1 14rem" style={{ overflowWrap: "anywhere" }}>
          <Title order={2} id={id}>
            {title}
          </Title>
          {description && (
            <Box c="dimmed" fz="sm" mt={2}>
              {description}
            </Box>
          )}
        </Box>
        {actions && <Group gap="xs">{actions}</Group>}
      </Group>
      {variant === "plain" ? (
        children
      ) : (
        <Paper withBorder p={variant === "card" ? "md" : 0} style={{ overflow: "hidden" }}>
          {children}
        </Paper>
      )}
    </Box>
  );
}
