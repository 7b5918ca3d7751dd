upgrade: {settle: 1s, rolloutQuiet: 1s}
