"""What the command line and the flows both know about the service. No Prefect here."""
