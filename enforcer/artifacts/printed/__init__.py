"""What test runners print. Each module takes a log's text and yields a Tally for each run that it knows."""
