import type { ReactNode } from "react";

import classes from "./Rows.module.css";

/** A list with a rule between its `li` children, for a flush `Section`. */
export function Rows({ children }: { children: ReactNode }) {
  return <ul className={classes.rows}>{children}</ul>;
}
