"""AlignCultura's first stage: from any prompts to a balanced, answered and split dataset."""
