"""What a wiki is made of: memory arranged by day and by concept, and what models wrote about the concepts."""
