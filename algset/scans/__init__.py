"""All that is known about scans: range sensors, rough surfaces and machined parts.

The engine imports nothing from here. This package hands it priors, and looks at its answers to tell which one suits.
"""
