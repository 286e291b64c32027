"""The thresholds of the search. Those of the objective stand with it, in ``mixture/`` and ``fitting/description.py``.

None of these says which of two answers is better. They say what is proposed, how long a proposer goes on, and where
the two constraints apply. ``benchmarks/ablation.py --thresholds`` changes them all by factors of up to 1.5.
"""

# Acceptance.

# A move must gain this many nats, which is about the error of a trial from redrawing the landmarks.
MARGIN = 2.0
# The steps of EM in a trial, and the further moves of EM that a component gets while its members stay the same.
EM_STEPS, REFITS = 4, 3
# After a step of EM that gains less than these nats a point, the next gains about a tenth of that.
SETTLED = 0.03
# EM rarely wins back a loss of this many nats a point, which is that of noise 1.5 times too large.
HOPELESS = 0.4
# A neighbour is refitted if this share of its points changes hands, and chooses its family again at the second share.
DISTURBED, DISPLACED = 0.12, 0.3
# The loop ends after this many moves for each component, in case repairs of the constraints undo each other.
MOST_MOVES = 60

# Irredundancy and irreducibility.

# A point is on a set within this many gates. A gate holds 99.7% of Gaussian noise, and the noise is an estimate.
NEAR = 1.2
# One component lies in another if this share of its points do. The rest allows for outliers that it has picked up.
MOST = 0.85
# The shares of another component's points below which one is a small part of it, and a mere scrap.
SMALL_PART, SCRAP = 0.15, 0.07
# Two noise levels belong to different sets if they differ by this factor. Selection alone can halve that of a patch.
FINER = 3.0
# A piece of a union has the union's noise, within this factor, and is sought from so many starts of each kind.
PIECE_NOISE, PIECE_ATTEMPTS = 2.0, 2
# Where two factors cross, their product's slope is below this share of its median.
SINGULAR = 0.4
# Points fill a set if their local dimension is this share of its own. That estimate falls short by up to a fifth in
# six dimensions, and a surface in a solid has two thirds.
FILLED = 0.78

# Which candidates are offered at once.

# Noise above this share of the cloud's size may be a finer structure, so the candidate waits in the pool.
COARSE = 0.04

# Growth.

# Clutter is measured out to this many gates from a set, which leaves a shell as large as the core.
WINDOW = 2.5
# A point is judged only where the set's own variance is at most this many times that of the noise.
LEVERAGE = 2.0
# The gate may widen by the first factor over the least noise seen, and growth ends when the noise rises by the second.
SLACK, INFLATION = 1.25, 1.6
# A region's noise is trusted once it has this many points for each parameter, and the second number besides.
TRUSTED = (4, 20)
# Within this share of the points' spacing, hardly any point of another set is met by chance.
FINE = 0.02
# A stalled region with under so many points for each parameter takes the neighbours that it misses by this angle.
UNSURE, ANGLE = 20, 0.07
# A point joins if its neighbours pass at this share of the members' rate. Where another set crosses, fewer do.
AGREEMENT = 0.6
# A region has grown if its count rises by this share, and its family is chosen again when that changes by the factor.
GROWN, RECONSIDER = 0.03, 2.5
# A region is given up unless it is denser than the clutter by these nats, and than its own shell by this factor.
EXCESS, CONTRAST = 0.2, 1.5
# Traces are ranked by their gain over this power of their parameters, since a rich set can follow parts of several.
PARSIMONY = 0.5
# Points of other sets that pass the gate let any richer family gain a little. It must gain this times its log size.
RICHNESS = 0.1

# Effort.

# The sample grows until the typical component has this many points, at which its noise is known to 5%.
POINTS_EACH = 240
# A fit takes about as long as the rest of a search once its equations have this many terms. Richer ones are tried last.
FEW_TERMS = 100
# A region is searched again once this share of it has changed.
NEW_REGION = 0.04
# A batch of patches is given up after this many failures in a row. It has at most so many traces, and so many a place.
PATIENCE, MOST_TRACES, VISITS = 5, 100, 3
# Above this share of outliers, a search with wide balls is made three times.
CLUTTERED = 0.4
# The islands that are tried as one set, and the nearest components that each is tried with.
MOST_ISLANDS, PARTNERS = 8, 6
# A merger of parts that do not join smoothly may have this many parameters more than they have, for their overhead.
MERGER_SLACK = 5
# A further equation is sought on this share of a component's points, where it must be below this share of its spread.
# A Gaussian's residuals at that quantile are 0.21 of theirs.
PURSUIT_SHARE, VANISHING = 1 / 6, 0.03
# The mean residual over the rms is 0.80 for Gaussian noise, 0.87 for uniform noise and 1 for two sharp layers.
TWO_LAYERS = 0.89
# If only the level of Gaussian noise varies along a set, neighbours' distances from it correlate by at most 2/π.
MIRRORED = 0.65
