# The demo's upgrade takes seconds, so these stand in for minutes.
timeLimit:
  operators: {console: 3s}
scaleUp: {settle: 1s}
upgrade: {settle: 2s, rolloutQuiet: 2s, stalledDrain: 1s}
probes: [{name: shop, operator: ingress}]
