# Fit a fluctuating W to listeners' buildup curves:
#   percept stream stream-fit --data curves.csv --set data.soa_ms=120
include: [fit]

data:           # one row per listener, separation and time; single responses of 0 or 1 are averaged
  path: null
  soa_ms: null  # required: from one tone's onset to the next, a quarter of the ABA_ cycle
  latency_s: 0  # the delay of the key press, taken off every time
  columns:
    listener: subject  # null for one listener, or for group means
    semitones: df_st
    seconds: time_s    # since the sequence began
    p: p_seg           # the proportion of trials heard as two streams, from 0 to 1

fit:  # the defaults for curves are shown as comments, because those for reports differ
  # free: [w_start, sd]  # also possible: mean, tau, semitones_per_unit
  # trials: 500          # per separation, the same at every evaluation
  # evaluations: 400     # the most that one search may take
  # score_trials: 4000   # fresh ones, for the reported curves and errors
  # folds: 10            # groups of listeners that are held out in turn
