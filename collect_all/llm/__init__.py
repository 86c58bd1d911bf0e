"""Talking to a language model, for the collecting agent and the writer alike."""

import os

# pydantic-ai reads these when it is first used, and would otherwise call its makers and print a banner.
os.environ.update(PYDANTIC_AI_NO_VERSION_CHECK="1", PYDANTIC_AI_NO_BANNER="1", DO_NOT_TRACK="1")
