"""All that is known about scans: range sensors, rough surfaces and machined parts.

The engine imports nothing from here. This package hands it priors, and looks at its answers to tell which one suits.
``algset.search`` defines the words of the search. Besides those, a *part* is a machined object, a *face* is one of its
surfaces, and a component is *close* if it fits too well to be a wrong set (``Component.close``).
"""
