# MOS and LUS against rivals that use one sensor or both (Daee et al. 2014, Fig. 4). These are the defaults.
# The paper gives the positions, the runs and the smoothing; docs/localization.md says what is reconstructed.
seed: 0
steps: 150000
runs: 20

positions: 30
reward_width: 4         # an answer earns max(0, 1 - error / reward_width)
sensors:                # change one with --set sensors.0.variance=4
  - {name: visual, variance: 3}       # add `fails_at: STEP` to make it fail
  - {name: auditory, variance: 5}     # a useless one is {name: noise, kind: noise}

# null is [mos, lus, visual, auditory, joint]: MOS, LUS, a rival on each sensor and one on all of them.
# An item can have settings of its own: {agent: mos, alpha: 0.25}. The Bayesian observer always runs.
agents: null
bound: student          # student, chebyshev or bernstein (1, 2 or 3)
alpha: 0.1
power_set: false        # true makes every proper subset of the sensors a source
rivals: ucb1            # or upper: the highest upper end under `bound`
rho: 0.2                # UCB1's exploration

probe:                  # needs exactly two working Gaussian sensors
  ages: null            # null: those of 3,000, 10,000, 30,000, ... within the run; [] turns it off
  conflicts: null       # null: those of 4, 8 and 12 that fit on the line
  rivals: false

smoothing: 500          # steps in the trailing moving average
bins: 3000              # the most rows per curve in the tables
shares: [0.6, 0.75, 0.8, 0.85, 0.9]   # of the observer's summed reward
memory_gb: 2            # the most that one agent's run may need
