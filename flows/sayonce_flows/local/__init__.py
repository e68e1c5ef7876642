"""The process behind `sayonce serve`: a Prefect server and its worker."""
