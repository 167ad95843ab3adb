import { Code, Stack, Text } from "@mantine/core";

/** TuneDiff's own explanations: blank lines part paragraphs, and backticks mark code. */
export function Prose({ children }: { children: string }) {
  return (
    <Stack gap={6}>
      {children.split(/\n\s*\n/).map((paragraph, position) => (
        <Text key={position} inherit>
          {paragraph.split(/`([^`]+)`/).map((part, index) =>
            index % 2 ? (
              <Code key={index} bg="var(--td-sunken)">
                {part}
              </Code>
            ) : (
              part
            ),
          )}
        </Text>
      ))}
    </Stack>
  );
}
