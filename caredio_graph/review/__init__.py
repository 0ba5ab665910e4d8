"""People's verdicts on samples: asking for them, keeping them, and setting the panel against them."""
