# Find the H that turns one condition's behaviour into another's. These are the defaults.
seed: 0
run: null               # a training run; null is the newest complete one
reference: null         # the condition to start from; null is the one with the lowest regression index

# The paper's values (1 and 0.5 to 0.05), extended in both directions.
h_prior: [100, 20, 5, 2, 1.4, 1, 0.7, 0.5, 0.45, 0.4, 0.35, 0.3, 0.25, 0.2, 0.15, 0.1, 0.09, 0.08, 0.07,
          0.06, 0.05, 0.035, 0.025, 0.018, 0.01, 0.005, 0.002, 0.001]
h_sensor: null          # null is the reciprocals of h_prior

resamples: 10000        # bootstrap resamples of the subjects
evaluation:
  draws: null           # of the posterior noise; null is 10, or fewer for cells of over 66 trials
  sample: true
