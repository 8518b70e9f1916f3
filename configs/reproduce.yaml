# Test every claim of the three papers. These are the defaults.
seed: 0
models: [sctrnn, localization, streaming]
quick: false      # smaller runs; a claim that needs more is marked as not tested
data:
  path: null      # the S-CTRNN paper's trials, from `percept fetch tsfasman2022`
run: null         # or a training run, whose networks and trials are used
