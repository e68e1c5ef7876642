"""A backlog of topics that tends itself, in the manner of BabyAGI."""
