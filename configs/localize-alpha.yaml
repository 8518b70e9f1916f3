# A larger alpha is a harder test, and brings integration sooner (Daee et al. 2014, Fig. 6).
runs: 10
agents:
  - {agent: mos, alpha: 0.05}
  - {agent: mos, alpha: 0.25}
  - {agent: mos, alpha: 0.45}
  - {agent: mos, alpha: 0.8}
