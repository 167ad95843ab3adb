import { Group, TagsInput } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Tags } from "lucide-react";

import { api, unwrap } from "@/api/client";
import { useHasRole } from "@/api/session";
import { tagsQuery } from "@/api/tags";
import { DialogButton } from "@/components/DialogButton";
import { type Fields, Form } from "@/components/Form";
import { Tag } from "@/components/Tag";

interface Props {
  host: { id: string; tags: string[] };
}

function TagForm({ host, onSaved }: Props & { onSaved: () => void }) {
  const known = useQuery(tagsQuery);
  const save = useMutation({
    mutationFn: (field: Fields) =>
      unwrap(
        api.PUT("/api/v1/hosts/{host_id}/tags", {
          params: { path: { host_id: host.id } },
          body: { tags: field("tags").split(",").filter(Boolean) },
        }),
      ),
    onSuccess: onSaved,
  });
  return (
    <Form action={save} submitLabel="Save tags">
      <TagsInput
        name="tags"
        label="Tags"
        description="Such as production or team:payments. Press Enter after each."
        defaultValue={host.tags}
        data={known.data?.map(({ name }) => name)}
        splitChars={[",", " "]}
        comboboxProps={{ position: "top" }}
        data-autofocus
      />
    </Form>
  );
}

export default function HostTags({ host }: Props) {
  const isAdmin = useHasRole("admin");
  return (
    <Group gap={6} role="group" aria-label="Host tags">
      {host.tags.map((tag) => (
        <Tag key={tag}>{tag}</Tag>
      ))}
      {isAdmin && (
        <DialogButton
          label="Edit tags"
          variant="default"
          size="compact-sm"
          leftSection={<Tags size={14} />}
        >
          {(close) => <TagForm host={host} onSaved={close} />}
        </DialogButton>
      )}
    </Group>
  );
}
