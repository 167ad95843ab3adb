import { Box, Text, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Plus } from "lucide-react";

import { api, unwrap } from "@/api/client";
import { switchOrganisation, useSession } from "@/api/session";
import { DialogButton } from "@/components/DialogButton";
import { type Fields, Form } from "@/components/Form";
import { Section } from "@/components/Section";
import { notifySuccess } from "@/lib/notify";

const NAME = { name: "name", label: "Name", required: true, withAsterisk: false };

function CreateForm() {
  const create = useMutation({
    mutationFn: async (field: Fields) => {
      const body = { name: field("name") };
      await switchOrganisation((await unwrap(api.POST("/api/v1/organisations", { body }))).id);
    },
  });
  return (
    <Form action={create} submitLabel="Create organisation">
      <Text fz="sm">It starts empty, with you as its admin.</Text>
      <TextInput {...NAME} data-autofocus />
    </Form>
  );
}

export default function Organisation() {
  const { organisation } = useSession();
  const rename = useMutation({
    mutationFn: (field: Fields) =>
      unwrap(api.PUT("/api/v1/organisation", { body: { name: field("name") } })),
    onSuccess: () => notifySuccess("The organisation is renamed."),
  });
  return (
    <Section
      title="Organisation"
      description="Organisations share no hosts, changes or tokens. Switch between yours in the account menu."
      actions={
        <DialogButton label="New organisation" variant="default" leftSection={<Plus size={15} />}>
          <CreateForm />
        </DialogButton>
      }
    >
      <Box maw={380}>
        <Form action={rename} submitLabel="Rename">
          <TextInput {...NAME} defaultValue={organisation.name} />
        </Form>
      </Box>
    </Section>
  );
}
