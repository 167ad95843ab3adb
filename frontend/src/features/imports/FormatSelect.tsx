import { NativeSelect, type NativeSelectProps } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";

import { formatsQuery } from "./api";

interface Props extends Omit<NativeSelectProps, "onChange"> {
  /** The empty string leaves it to the content. */
  onChange: (format: string) => void;
}

export function FormatSelect({ onChange, ...select }: Props) {
  const names = useQuery(formatsQuery).data?.map(({ name }) => name) ?? [];
  return (
    <NativeSelect
      size="xs"
      data={[{ value: "", label: "Automatic" }, { value: "ignore", label: "Ignore it" }, ...names]}
      onChange={(event) => onChange(event.target.value)}
      {...select}
    />
  );
}
