# Compare four models on listeners' key holds. The preset `stream-phases` lists the settings of the fit.
#   percept stream stream-keys --data keys.csv --set data.trial_s=240 --set data.soa_ms=125
include: [fit]

data:            # one row per key hold; holds may overlap or leave gaps
  path: null
  trial_s: null  # required: the length of a trial
  soa_ms: null   # required: from one tone's onset to the next, a quarter of the ABA_ cycle
  latency_s: 0   # the delay of the key press, taken off every time
  percepts: {one: one, two: two}  # the file's names of the two keys, such as {one: f, two: j}
  columns:
    listener: listener  # null for one listener
    condition: null
    semitones: semitones
    trial: trial
    key: key
    down: down_s        # from the start of the trial
    up: up_s
