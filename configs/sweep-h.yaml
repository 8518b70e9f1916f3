# Find the strength of prior, H, that matches a difference in central tendency. These are the defaults.
seed: 0
run: null               # a training run; null is the newest one made from this folder
reference: null         # the condition to start from; null is the one with the lowest regression index
reference_group: null   # the same for groups, such as the controls

# The paper's values (1 and 0.5 to 0.05), extended in both directions.
h_prior: [100, 20, 5, 2, 1.4, 1, 0.7, 0.5, 0.45, 0.4, 0.35, 0.3, 0.25, 0.2, 0.15, 0.1, 0.09, 0.08, 0.07,
          0.06, 0.05, 0.035, 0.025, 0.018, 0.01, 0.005, 0.002, 0.001]
h_sensor: null          # null is the reciprocals of h_prior

evaluation:
  draws: null           # of the posterior noise; null is 2
  sample: true
