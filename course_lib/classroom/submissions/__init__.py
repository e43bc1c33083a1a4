"""What was handed in: whose each file is, which one counts, and what it says. None of it is run."""
