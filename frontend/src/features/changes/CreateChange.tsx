import { Button, Group, Modal, Stack, Text, Textarea, TextInput } from "@mantine/core";
import { useDisclosure, useInputState } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import { GitPullRequestArrow } from "lucide-react";
import { useNavigate } from "react-router";

import { ErrorAlert } from "@/components/States";
import type { FindingActionProps } from "@/lib/features";
import { plural } from "@/lib/format";

import { createChange } from "./api";

export function CreateChange({ findingIds }: FindingActionProps) {
  const [opened, { open, close }] = useDisclosure();
  return (
    <>
      <Button
        size="xs"
        leftSection={<GitPullRequestArrow size={14} aria-hidden />}
        disabled={!findingIds.length}
        onClick={open}
      >
        Create change
      </Button>
      <Modal opened={opened} onClose={close} title="New change">
        <NewChangeForm findingIds={findingIds} onCancel={close} />
      </Modal>
    </>
  );
}

function NewChangeForm({ findingIds, onCancel }: { findingIds: string[]; onCancel: () => void }) {
  const navigate = useNavigate();
  const [title, setTitle] = useInputState("");
  const [description, setDescription] = useInputState("");
  const create = useMutation({
    mutationFn: () => createChange({ finding_ids: findingIds, title, description }),
    onSuccess: (change) => navigate(`/changes/${change.id}`),
  });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        create.mutate();
      }}
    >
      <Stack>
        <Text size="sm" c="dimmed">
          TuneDiff writes the fixes for {plural(findingIds.length, "finding")} as diffs for you to
          read. Nothing on the host changes.
        </Text>
        <TextInput
          label="Title"
          placeholder="Named after the settings if left empty"
          maxLength={200}
          value={title}
          onChange={setTitle}
          data-autofocus
        />
        <Textarea
          label="Description"
          placeholder="What a reviewer should know (optional)"
          rows={3}
          maxLength={10_000}
          value={description}
          onChange={setDescription}
        />
        <ErrorAlert error={create.error} />
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={onCancel}>
            Cancel
          </Button>
          <Button type="submit" loading={create.isPending}>
            Create draft
          </Button>
        </Group>
      </Stack>
    </form>
  );
}
