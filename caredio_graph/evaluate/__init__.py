"""Benchmarks, the comparison of an assistant before and after, and the check of a judge."""
