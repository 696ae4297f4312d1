"""Tables that another engine holds. It runs the GROUP BY, and only the groups travel."""

from acierto._sources.engines.opening import open_engine

__all__ = ["open_engine"]
