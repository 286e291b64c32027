"""Classification on given components: labels vote on them, and a fallback decides the rows that they do not explain."""
