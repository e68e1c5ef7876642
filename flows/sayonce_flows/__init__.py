"""Prefect flows around the sayonce engine."""
