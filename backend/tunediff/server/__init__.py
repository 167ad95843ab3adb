"""The API and its workers, a folder for each domain."""
