# Vision fails, and nothing is reset (Daee et al. 2014, Fig. 5).
steps: 300000
runs: 10
sensors:
  - {name: visual, variance: 3, fails_at: 100000}   # move it with --set sensors.0.fails_at=STEP
  - {name: auditory, variance: 5}
agents: [mos, lus]
