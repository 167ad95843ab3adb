"""What every domain stands on: settings, the database, errors and paging."""
