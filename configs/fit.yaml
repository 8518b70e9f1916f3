# Fit observer models to each subject in each condition. These are the defaults.
models: null            # null is all that the data allow, or a list from:
                        #   line, log_observer, bls, bls_gauss, and with an order irm, kalman, two_state
fixed: {}               # such as {gain: 1} for every model, or {bls: {gain: 1, power: 1}} for one
lapse: 0.01             # the share of responses that ignore the stimulus

data:
  path: null            # a file, a folder or a glob; null is a built-in synthetic study
  columns:              # your file's name for each part of a trial
    subject: subject
    condition: condition
    stimulus: stimulus
    response: response
    group: null         # a between-subject factor
  order: null           # a column of trial numbers, or `rows`; null if the order is unknown
  sequence: []          # columns, such as a block, whose change restarts the history
  covariates: []        # columns with one number per subject
  unit: null            # such as s, for axes and tables
  keep: []              # comparisons such as "Block > 2"
