"""A criterion's check, its tests, its receipt, replay, and its level."""
