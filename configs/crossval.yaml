# Score observer models and the S-CTRNN on held-out trials. These are the defaults. `data` takes the keys
# of the fit preset, and the S-CTRNN's `model`, `fast` and `paper` those of the train preset.
models: null            # null is all that the data allow, or a list from: sctrnn, mean, line,
                        #   log_observer, bls, bls_gauss, and with an order irm, kalman, two_state
folds: 5                # within each subject and condition
fixed: {}               # such as {gain: 1} for every observer, or {bls: {gain: 1, power: 1}} for one
lapse: 0.01             # the share of responses that ignore the stimulus, for every model

data:
  path: null            # a file, a folder or a glob; null is a built-in synthetic study
  columns:              # your file's name for each part of a trial
    subject: subject
    condition: condition
    stimulus: stimulus
    response: response
  order: null           # a column of trial numbers, or `rows`; null if the order is unknown
  keep: []              # comparisons such as "Block > 2"

# For the S-CTRNN only.
seed: 0
networks: 2             # per fold; their predictions are pooled
recipe: fast            # or `paper`: Adam on all trials for 15,000 epochs
