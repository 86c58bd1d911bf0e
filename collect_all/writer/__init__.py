"""A model's summaries, comments and key points, each checked before it is stored."""
