"""Channels, the digest and the outbox. What may be sent is decided above, in the pipeline."""
