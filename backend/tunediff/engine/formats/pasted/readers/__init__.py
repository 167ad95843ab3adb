"""A reader a file, found by discovery. `pasted.recognise.Reader` says what one has."""
