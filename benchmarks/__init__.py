"""Times driftvote beside its peers."""
