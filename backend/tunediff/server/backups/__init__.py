"""One file that holds a whole server, whichever database it runs on."""
