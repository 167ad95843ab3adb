import { Combobox, TextInput, useCombobox } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { hostChoicesQuery } from "./api";

interface Props {
  label: string;
  hostname: string;
  onChange: (hostId: string) => void;
}

/** Searches on the server, as a fleet can be too large to list. */
export function HostPicker({ label, hostname, onChange }: Props) {
  const [typed, setTyped] = useState<string | null>(null);
  const store = useCombobox({ onDropdownClose: () => setTyped(null) });
  const hosts = useQuery({ ...hostChoicesQuery(typed ?? ""), enabled: store.dropdownOpened });
  return (
    <Combobox
      store={store}
      keepMounted={false}
      onOptionSubmit={(id) => {
        onChange(id);
        store.closeDropdown();
      }}
    >
      <Combobox.Target withExpandedAttribute>
        <TextInput
          role="combobox"
          label={label}
          placeholder="Search hosts"
          maxLength={255}
          value={typed ?? hostname}
          rightSection={<Combobox.Chevron />}
          rightSectionPointerEvents="none"
          onFocus={({ target }) => target.select()}
          onClick={() => store.openDropdown()}
          onBlur={() => store.closeDropdown()}
          onChange={({ target }) => {
            setTyped(target.value);
            store.openDropdown();
          }}
        />
      </Combobox.Target>
      <Combobox.Dropdown>
        <Combobox.Options aria-label="Hosts" mah={280} style={{ overflowY: "auto" }}>
          {hosts.data?.items.map((host) => (
            <Combobox.Option key={host.id} value={host.id} disabled={!host.observed_at}>
              {host.hostname}
            </Combobox.Option>
          ))}
          {!hosts.data?.items.length && (
            <Combobox.Empty>
              {hosts.error?.message ?? (hosts.data ? "No host matches" : "Searching")}
            </Combobox.Empty>
          )}
        </Combobox.Options>
      </Combobox.Dropdown>
    </Combobox>
  );
}
