"""The model of a cloud as a mixture of sets and a background.

``objective`` holds the cost that the search lowers, ``component`` one set of the mixture, and ``posterior`` the
classifier that a result keeps. The words foot, member, landmark, gate and nat are defined in ``algset.fitting``.
"""
