import { Checkbox, Fieldset, Group, NativeSelect, Textarea, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Fragment, useState } from "react";

import { type Fields, Form } from "@/components/Form";

import { type Integration, saveIntegration } from "./api";
import { CHANNELS, EVENTS, type Field, type Kind, KINDS, readSettings, textOf } from "./kinds";

interface Props {
  kinds: Kind[];
  saved?: Integration;
  onSaved: () => void;
}

export function IntegrationForm({ kinds, saved, onSaved }: Props) {
  const [kind, setKind] = useState(saved?.settings.kind ?? (kinds[0] as Kind));
  const { label, fields, secret } = KINDS[kind];
  const save = useMutation({
    mutationFn: async (typed: Fields) => {
      const name = typed("name").trim() || label;
      const settings = readSettings(kind, typed);
      return saveIntegration({ name, settings, secret: typed("secret") || null }, saved?.id);
    },
    onSuccess: onSaved,
  });
  const events: string[] =
    saved && "events" in saved.settings ? saved.settings.events : Object.keys(EVENTS);
  return (
    <Form action={save} submitLabel="Save">
      <Group grow align="flex-start">
        <NativeSelect
          label="Kind"
          value={kind}
          disabled={Boolean(saved)}
          onChange={(event) => setKind(event.currentTarget.value as Kind)}
          data={kinds.map((value) => ({ value, label: KINDS[value].label }))}
        />
        <TextInput name="name" label="Name" placeholder={label} defaultValue={saved?.name} />
      </Group>
      {/* One kind's credential must not be left in another's form. */}
      <Fragment key={kind}>
        {fields.map((field) => (
          <Input key={field.name} field={field} text={textOf(field, saved?.settings)} />
        ))}
        <TextInput
          name="secret"
          type="password"
          autoComplete="new-password"
          label={secret.label}
          description={
            saved
              ? "Leave it empty to keep the saved one. A new address or account needs it again."
              : `${secret.description} It is stored encrypted and never shown again.`
          }
          required={!saved && !secret.optional}
        />
      </Fragment>
      {CHANNELS.includes(kind) && (
        <Fieldset legend="Send a message for" variant="unstyled">
          <Group>
            {Object.entries(EVENTS).map(([name, text]) => (
              <Checkbox
                key={name}
                name={name}
                label={text}
                defaultChecked={events.includes(name)}
              />
            ))}
          </Group>
        </Fieldset>
      )}
    </Form>
  );
}

function Input({ field, text }: { field: Field; text?: string }) {
  const { name, label, description, placeholder, options } = field;
  const shared = { name, label, description, defaultValue: text };
  if (options) {
    const data = Object.entries(options).map(([value, shown]) => ({ value, label: shown }));
    return <NativeSelect {...shared} data={data} />;
  }
  if (field.type === "json") return <Textarea {...shared} placeholder={placeholder} rows={2} />;
  return (
    <TextInput
      {...shared}
      placeholder={placeholder}
      type={field.type === "number" ? "number" : "text"}
      required={!field.optional}
      autoComplete="off"
    />
  );
}
