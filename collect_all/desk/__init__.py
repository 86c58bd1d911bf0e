"""What the user configures: desk.toml, the validators' rules and the report's wording."""
