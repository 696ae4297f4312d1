"""Tables that another engine holds. It runs the GROUP BY, and only the groups travel."""

from acierto._sources.engines.choose_engine import open_engine

__all__ = ["open_engine"]
