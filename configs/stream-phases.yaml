# Compare four models on a table of listeners' phases. See docs/streaming-reports.md.
#   percept stream stream-phases --data phases.csv --set data.trial_s=240 --set data.soa_ms=125
include: [fit]

data:            # one row per phase
  path: null
  trial_s: null  # required: the length of a trial
  soa_ms: null   # required: from one tone's onset to the next, a quarter of the ABA_ cycle
  latency_s: 0   # the delay of the key press, taken off every time
  percepts: {one: one, two: two}  # the file's labels
  columns:
    listener: listener  # null for one listener
    condition: null
    semitones: semitones
    trial: trial
    percept: percept
    onset: onset_s      # from the start of the trial
    duration: duration_s

fit:
  models: [lognormal, gamma, mixture, competition]
  folds: 3               # groups of listeners that are held out in turn
  score_trials: null     # fresh trials that each simulated model plays: 200, or more if they last under 60 s
  own_first_phase: true  # of the renewal models

  free: [w_start, mean, sd, tau]  # of the mixture listener, like the next two
  trials: null                    # during its search: 50, or more if they last under 60 s
  evaluations: 120
  mixture: {w_start: -4, mean: -2, sd: 1.5, tau: 200, semitones: 0.25, hold: 1}  # where it starts

  competition:
    published: local  # or global
    fitted: false
