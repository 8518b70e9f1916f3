# ABA streaming (Kashino, Adachi & Hirose, 2013): the map, buildup and switching. See docs/streaming.md.
# Timing is `soa` or `soa_ms`, and separation is `df` or `semitones`. Give one of each pair; the
# defaults of `soa` and `df` are shown as comments, so that either unit can be set over this file.
seed: 0
include: null  # any of map, buildup, switching, fit; null is the fit if there is data, else the other three

model:
  noise: 0.5   # SD of the error with which a tone is heard
  memory: 200  # time units; the window holds memory / soa tones
  beta0: 0.001 # prior precision of a source's mean, relative to the source's own
  nu0: 1       # degrees of freedom of a source's precision
  alpha0: 1    # Dirichlet concentration of the weights
  sweeps: 10

fluctuation:     # a fluctuating W is 10^w
  mean: 0
  sd: 1          # after filtering
  tau: 200
  w_start: null  # w at the first tone; null draws it

units:  # chosen by eye
  ms: 10          # per time unit
  semitones: 1.5  # per unit of df

map:
  w: [0.1, 1, 10, fluctuating]
  # soa: [4, 5, 6, 8, 10, 12, 15, 20, 25]
  # df: 0 to 12 by 0.25
  trials: 900  # windows per point
  scan_w: [0.1, 0.3, 1, 3, 10, 30, 100, 1000]  # the boundary against W ...
  scan_soa: 10                                 # ... at this soa

buildup:
  w: [0.1, fluctuating]
  # soa: 5
  # df: [4, 4.5, 5, 6, 8] for a fixed W, and [1.5, 2, 2.5, 3, 4, 6] for a fluctuating one
  tones: 60
  trials: 1500

switching:
  w: fluctuating
  # soa: 10
  # df: 2.5
  tones: 240000
  hold: [1, 6]  # contrary judgments in a row that flip the percept; 1 is the chapter's model

# `data` and `fit` are spelled out in the presets stream-fit, stream-phases and stream-keys.
