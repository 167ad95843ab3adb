"""Changes: the diffs that fix some findings, and their way through review."""
