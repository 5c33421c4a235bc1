"""Policies for training, weighting and replacing members."""
