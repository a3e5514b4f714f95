repo:
  namespace: taut
