# Simulate studies with a known truth, to see how well H or the observers are recovered. These are the defaults.
seed: 0
run: null               # a training run or a fit; null is the newest one made from this folder
subjects: null          # per study, such as 12 or [12, 25, 50]; null is the run's own subjects
trials: null            # per cell, one number or a list; null is each subject's own trials
studies: null           # for each size and truth; null is 500, or for a fit enough for 200 cells

# For a fit.
models: null            # null is all of the fit's

# For a training run.
reference: null         # the condition that subjects come from; null is the one with the lowest regression index
true_h: [0.4, 0.2, 0.1] # values of H_prior; add 1 for the rate of false alarms
paired: null            # false is two separate groups; null follows the run's own design

# H is estimated within this range, as in sweep-h.
h_prior: [100, 20, 5, 2, 1.4, 1, 0.7, 0.5, 0.45, 0.4, 0.35, 0.3, 0.25, 0.2, 0.15, 0.1, 0.09, 0.08, 0.07,
          0.06, 0.05, 0.035, 0.025, 0.018, 0.01, 0.005, 0.002, 0.001]
evaluation:
  draws: null           # of the posterior noise; null is 2
  sample: true
