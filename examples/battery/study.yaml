# Three correlated abilities: how much does a prior that knows the correlation gain?
studies:
  battery:
    title: A verbal, numerical and spatial battery
    seed: 1
    bank: {file: bank.csv}  # slopes and intercepts, so there is no D
    abilities:
      normal: {n: 1000, correlation: 0.6}
    common_random_numbers: true
    estimator: {method: map}
    stop: {max_items: 24}
    baseline: {prior: independent}
    factors:
      prior:
        independent: {}
        correlated: {estimator: {prior: {correlation: population}}}
      selection.rule: [max_info, a_optimal]
