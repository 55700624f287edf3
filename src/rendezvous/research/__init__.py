"""What reproduces the RVS paper and collects new data. Only the commands import it."""
