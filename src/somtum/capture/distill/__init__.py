"""Distillation, which is opt-in: a model turns captured turns into sharper notes."""
