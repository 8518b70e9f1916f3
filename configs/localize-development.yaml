# Probe the learners as children are probed, over a long life. This is our addition to Daee et al. (2014).
steps: 1000000
agents:
  - mos
  - lus
  - {agent: joint, probe: true}
probe:
  ages: null            # 3,000, 10,000, 30,000, 100,000, 300,000 and 1,000,000, as far as the run goes
  conflicts: null       # 4, 8 and 12
  contrast: [1, 9]      # MOS and LUS live again with these variances, at which fusion gains little
