# Learning speed under each bound (Daee et al. 2014, Table 4). Plain mos and lus use Student's.
steps: 200000
agents:
  - mos
  - lus
  - {agent: mos, bound: chebyshev}
  - {agent: lus, bound: chebyshev}
  - {agent: mos, bound: chebyshev, alpha: 0.4}
  - {agent: lus, bound: chebyshev, alpha: 0.4}
  - {agent: mos, bound: bernstein}
  - {agent: lus, bound: bernstein}
  - joint
