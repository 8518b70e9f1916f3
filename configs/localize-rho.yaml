# The paper does not give UCB1's exploration. These rivals meet the same trials as `localize`, where rho is 0.2.
agents:
  - {agent: visual, rho: 0.01}
  - {agent: visual, rho: 0.05}
  - {agent: visual, rho: 0.1}
  - {agent: joint, rho: 0.01}
  - {agent: joint, rho: 0.05}
  - {agent: joint, rho: 0.1}
