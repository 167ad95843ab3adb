import { Autocomplete, Button, Group, Stack, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { Section } from "@/components/Section";
import { ErrorAlert } from "@/components/States";

import { hostQuery, hostsQuery, type Upload } from "./api";

interface Props {
  /** The host that the page was opened for. */
  hostId: string | null;
  /** The name that the inputs give. */
  suggested: string | null;
  save: { mutate: (host: Upload["host"]) => void; isPending: boolean; error: Error | null };
}

export function Save({ hostId, suggested, save }: Props) {
  const given = useQuery({ ...hostQuery(hostId ?? ""), enabled: hostId !== null }).data;
  const [typed, setTyped] = useState<string>();
  const value = typed ?? given?.hostname ?? suggested ?? "";
  const hostname = value.trim();
  const [search] = useDebouncedValue(hostname, 200);
  const matches = useQuery(hostsQuery(search)).data;
  const names = [...new Set(matches?.map((host) => host.hostname))];
  const isKnown = hostname !== "" && search === hostname && matches;
  return (
    <Section title="Save it" description="Then see the evidence, and take the fixes to review.">
      <Stack
        component="form"
        gap="xs"
        onSubmit={(event) => {
          event.preventDefault();
          save.mutate(hostname === given?.hostname ? { host_id: given.id } : { hostname });
        }}
      >
        <Group align="flex-end" gap="xs">
          <Autocomplete
            label="Host"
            placeholder="A new or existing host's name"
            required
            maxLength={255}
            flex="0 1 22rem"
            data={names}
            value={value}
            onChange={setTyped}
          />
          <Button type="submit" loading={save.isPending}>
            Save to host
          </Button>
        </Group>
        <Text fz="xs" c="dimmed" mih={18}>
          {isKnown &&
            (names.includes(hostname)
              ? "It is added to this host. A paste never resolves what an agent found."
              : "This makes a new host.")}
        </Text>
        <ErrorAlert error={save.error} />
      </Stack>
    </Section>
  );
}
