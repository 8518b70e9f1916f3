# LUS chooses among all proper subsets of three sensors, one of them useless (Daee et al. 2014, Fig. 8).
steps: 3000000
smoothing: 1000
sensors:
  - {name: visual, variance: 3}
  - {name: auditory, variance: 5}
  - {name: noise, kind: noise}
agents: [lus]
power_set: true
