"""A made-up engine, which loads nothing and records what it is given."""

from .llmapi import LLM, SamplingParams
from .version import __version__

__all__ = ["LLM", "SamplingParams", "__version__"]
