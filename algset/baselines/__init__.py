"""The methods of the literature: each parts the points, and the mixture then fits a set to each part."""
