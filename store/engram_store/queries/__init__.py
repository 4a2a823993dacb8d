"""What the graph shows of the work as a whole: activity, hotspots, vocabulary and what belongs together."""
