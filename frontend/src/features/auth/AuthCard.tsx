import { Box, Center, Paper, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import type { ReactNode } from "react";

import { Logo } from "@/components/Logo";

interface Props {
  title: string;
  description: ReactNode;
  children?: ReactNode;
}

export function AuthCard({ title, description, children }: Props) {
  useDocumentTitle(`${title} · TuneDiff`);
  return (
    <Box component="main" maw={432} mx="auto" px="md" pt="12vh" pb="xl">
      <Center mb="xl">
        <Logo />
      </Center>
      <Paper withBorder p={{ base: 20, xs: 32 }} shadow="xs">
        <Title order={1} fz={19}>
          {title}
        </Title>
        <Text c="dimmed" fz="sm" mt={4} mb={children ? "lg" : 0}>
          {description}
        </Text>
        {children}
      </Paper>
      <Text c="dimmed" fz="xs" ta="center" mt="lg">
        Find the limit. Review the diff. Prove the gain.
      </Text>
    </Box>
  );
}
