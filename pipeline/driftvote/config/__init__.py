"""pipeline.toml as typed settings."""
