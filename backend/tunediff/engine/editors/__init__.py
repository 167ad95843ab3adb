"""Turn typed fixes into the smallest edits of the files that decide each setting."""
