"""What every package shares: symbols to integers, seeds, threads, progress."""
