"""The thresholds of the search. Those of the objective stand with it, in ``mixture/`` and ``fitting/description.py``.

None of these says which of two answers is better. They say what is proposed, how long a proposer goes on, and where
the two constraints apply. ``benchmarks/ablation.py --thresholds`` changes them all by factors of up to 1.5.
"""

# Acceptance.

# A move must gain this many nats, which is about the error of a trial's gain. That error comes from redrawing the
# landmarks, the sample of points from which the density along a set is estimated.
MARGIN = 2.0
# A trial makes at most this many steps of EM.
EM_STEPS = 4
# A component is proposed for refitting at most this many times while its members stay much the same.
REFITS = 3
# EM has converged when a step gains less than these nats a point, since the next gains about a tenth of that.
SETTLED = 0.03
# EM rarely wins back a loss of this many nats a point, which is that of noise 1.5 times too large.
HOPELESS = 0.4
# A move also refits a neighbouring component if this share of the neighbour's points changes hands.
DISTURBED = 0.12
# The neighbour chooses its family of sets again if it loses this share of its points.
DISPLACED = 0.3
# The loop ends after this many moves for each component, in case repairs of the constraints undo each other.
MOST_MOVES = 60

# Irredundancy and irreducibility.

# A point is on a set within this many gates. A gate holds 99.7% of Gaussian noise, and the noise is an estimate.
NEAR = 1.2
# One component lies in another if this share of its points do. The rest allows for outliers that it has picked up.
MOST = 0.85
# A component with less than this share of the points of a pair is small beside the other.
SMALL_PART = 0.15
# Fewer points than this share of a component's are a scrap, which is too small to be a piece of it.
SCRAP = 0.07
# Two noise levels belong to different sets if they differ by this factor. Selection alone can halve that of a patch.
FINER = 3.0
# The pieces of a union have the union's noise, so a piece with this many times as much is rejected.
PIECE_NOISE = 2.0
# A piece of a union is sought from this many seeds of each kind.
PIECE_ATTEMPTS = 2
# Where two factors cross, their product's slope is below this share of its median.
SINGULAR = 0.4
# Points fill a set if their local dimension is this share of its own. That estimate falls short by up to a fifth in
# six dimensions, and a surface in a solid has two thirds.
FILLED = 0.78

# Which candidates are offered at once.

# Noise above this share of the cloud's size may hide a finer structure, so such a candidate waits in the pool.
COARSE = 0.04

# Growth.

# Clutter is measured out to this many gates from a set, so that the shell outside the gate is as large as the inside.
WINDOW = 2.5
# A point is judged only where the set's own variance is at most this many times that of the noise.
LEVERAGE = 2.0
# A growing region's gate may widen by this factor over that of the least noise seen so far.
SLACK = 1.25
# Growth ends when the noise has risen by this factor, since the region is then taking in other sets.
INFLATION = 1.6
# A region's estimate of its noise is trusted once it has this many points for each parameter, and TRUSTED_EXTRA more.
TRUSTED_PER_PARAMETER = 4
# Even a set with very few parameters needs this many points to show its noise.
TRUSTED_EXTRA = 20
# Within this share of the points' spacing, hardly any point of another set is met by chance.
FINE = 0.02
# With fewer points than this for each parameter, a set is poorly determined.
UNSURE = 20
# A poorly determined region that has stopped growing takes the neighbours that it misses by this angle, in radians.
ANGLE = 0.07
# A point joins if its neighbours pass at this share of the members' rate. Where another set crosses, fewer do.
AGREEMENT = 0.6
# A region counts as having grown if its number of members rises by this share.
GROWN = 0.03
# A region chooses its family again when its size has risen, or its noise has fallen, by this factor.
RECONSIDER = 2.5
# A region is given up unless its log density exceeds that of the clutter by this much.
EXCESS = 0.2
# A large region is also given up unless it is this many times as dense as the shell of space around it.
CONTRAST = 1.5
# Traces are ranked by their gain over this power of their parameters, since a rich set can follow parts of several.
PARSIMONY = 0.5
# Points of other sets that pass the gate let any richer family gain a little. So a trace charges each point this many
# nats, times the log of the family's number of terms.
RICHNESS = 0.1

# Effort.

# The sample grows until the typical component has this many points, at which its noise is known to 5%.
POINTS_EACH = 240
# A fit takes about as long as the rest of a search once its equations have this many terms. Richer ones are tried last.
FEW_TERMS = 100
# A region is searched again once this share of it has changed.
NEW_REGION = 0.04
# A batch of seeds is given up after this many failures in a row.
PATIENCE = 5
# At most this many patches of one batch are traced.
MOST_TRACES = 100
# A patch is skipped once half of its points have been covered by this many traces.
VISITS = 3
# Above this share of outliers, a search with wide balls is made up to three times.
CLUTTERED = 0.4
# At most this many islands (connected parts of the neighbour graph) are each tried as one set.
MOST_ISLANDS = 8
# A component is tried for a merger with this many of the nearest others.
PARTNERS = 6
# A merger of parts that do not join smoothly may have this many parameters more than they have, for their overhead.
MERGER_SLACK = 5
# A further equation is sought that vanishes on this share of a component's points.
PURSUIT_SHARE = 1 / 6
# It vanishes there if its values are below this share of their standard deviation. For a Gaussian the share is 0.21.
VANISHING = 0.03
# Residuals form two layers if their mean size over their rms exceeds this. That ratio is 0.80 for Gaussian noise, 0.87
# for uniform noise and 1 for two sharp layers.
TWO_LAYERS = 0.89
# A set lies between two others if neighbours' distances from it correlate by more than this. If only the level of
# Gaussian noise varies along a set, they correlate by at most 2/π.
MIRRORED = 0.65
