# Score S-CTRNNs on held-out trials, against simpler models. These are the defaults. The data, model
# and recipe take the same keys as in the train preset.
seed: 0
folds: 5                # within each subject and condition
networks: 2             # per fold; their predictions are pooled
recipe: fast            # or `paper`: Adam on all trials for 15,000 epochs

data:
  path: null            # a file, a folder or a glob; null is a built-in synthetic study
  columns:              # your file's name for each part of a trial
    subject: subject
    condition: condition
    stimulus: stimulus
    response: response
  keep: []              # comparisons such as "Block > 2"

scale: null             # null takes it from the training folds alone
