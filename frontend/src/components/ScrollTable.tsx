import { Table, type TableProps } from "@mantine/core";

interface Props extends TableProps {
  label: string;
  minWidth?: number;
}

/** A table that scrolls sideways on a narrow screen, by touch or by keyboard. */
export function ScrollTable({ label, minWidth = 560, ...table }: Props) {
  return (
    <div tabIndex={0} style={{ position: "relative", overflowX: "auto", outlineOffset: -2 }}>
      <Table aria-label={label} miw={minWidth} {...table} />
    </div>
  );
}
