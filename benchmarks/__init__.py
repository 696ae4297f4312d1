"""Speed against peers, memory, and the coverage of intervals. See docs/speed.md."""
