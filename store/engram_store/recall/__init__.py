"""Search, and recall by Personalized PageRank."""
