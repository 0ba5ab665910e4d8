"""Measurements on real models. Each resumes from its workspace's journal."""
