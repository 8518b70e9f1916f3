# Fit S-CTRNNs to trials of magnitude reproduction. These are the defaults; your own file needs only
# what differs. docs/config.md lists every key.
seed: 0
networks: 10            # each starts from its own random weights
recipe: fast            # or `paper`: Adam on all trials for 15,000 epochs

data:
  path: null            # a file, a folder or a glob; null is a built-in synthetic study
  columns:              # your file's name for each part of a trial
    subject: subject
    condition: condition
    stimulus: stimulus
    response: response
  unit: null            # such as cm or s, for axes and tables
  keep: []              # comparisons such as "Block > 2"
  multiply: {stimulus: 1, response: 1}
  outliers: stop        # a response above three times the largest stimulus: stop, keep or drop

scale: null             # null places each range of stimuli by itself; a number divides everything, as in the paper
readout: null           # `trained` or `paper`; null is `trained` with the fast recipe
model:
  units: 25
  tau: 2
  sensor_variance: 0.001

fast: {steps: null, rate: null, batch: null}    # null takes the recipe's own value
paper: {steps: null, rate: null}

evaluation:
  draws: 10             # of the posterior noise
  sample: true
