"""Languages that distcheck can write: a server of the line protocol, and reproducers."""
