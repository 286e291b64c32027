# The site's own code has no examples, and imports Sphinx, which the tests do not need.
collect_ignore = ["conf.py", "extensions"]
