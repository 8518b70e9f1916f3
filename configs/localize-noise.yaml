# A third sensor reads at random (Daee et al. 2014, Fig. 7 and Table 4).
steps: 3000000
smoothing: 1000
sensors:
  - {name: visual, variance: 3}
  - {name: auditory, variance: 5}
  - {name: noise, kind: noise}
