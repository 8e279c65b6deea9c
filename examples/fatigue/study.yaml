# A patient-reported outcome: how short can a fatigue questionnaire be, and for whom?
studies:
  fatigue:
    title: Stopping rules for a fatigue questionnaire
    seed: 1
    bank: {file: bank.csv, model: grm, D: 1}
    abilities:
      skewed: {n: 3000, mean: 0.3, skewness: 0.8}  # a clinic, with a tail of severe cases
    common_random_numbers: true
    stop: {min_items: 4, max_items: 12}
    report_scale: {mean: 50, sd: 10}
    baseline: {rule: 12 items}
    factors:
      estimator.method: [eap, wle]
      rule:
        12 items: {}
        SE 3: {stop: {se: 0.3}}  # settings are on the θ scale: 0.3 is 3 T-score points
        # At the floor no item helps, so that going on to 12 only tires the patient.
        SE 3 or no gain: {stop: {se: 0.3, se_reduction: 0.01}}

  fatigue-replayed:
    title: The same questionnaire on recorded answers
    bank: {file: bank.csv, model: grm, D: 1}
    responses: {file: responses.csv, first_category: 1}
    stop: {min_items: 4, max_items: 12}
    report_scale: {mean: 50, sd: 10}
    factors:
      stop.se: [0.22, 0.3]
