from acierto._sources.counting import read

__all__ = ["read"]
