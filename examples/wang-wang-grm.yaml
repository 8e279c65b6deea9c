# The design of Wang & Wang on the graded response model, which their method section names but
# for which they print neither a bank nor results. So these item parameters are made up.
#   catstudy run examples/wang-wang-grm.yaml
studies:
  wang-wang-grm:
    title: Four estimators in adaptive tests of graded items
    seed: 1
    bank:
      generate:
        model: grm
        n: 263
        categories: {3: 208, 4: 47, 5: 8}
        a: {lognormal: [0.2, 0.35]}
        b: {normal: [0.8, 1.6]}
    replications: 500
    abilities: {grid: {from: -4, to: 4, step: 0.4}}
    estimator: {bounds: [-5, 5], first: {method: eap}, fallback: false, map_se: posterior}
    stop: {max_items: 33}
    factors:
      estimator.method: [mle, wle, eap, map]
      size:
        263: {}
        66: {bank.sample.n: 66}
        33: {bank.sample.n: 33}
      rule:
        length 5: {stop.max_items: 5}
        length 10: {stop.max_items: 10}
        length 15: {stop.max_items: 15}
        length 20: {stop.max_items: 20}
        reliability 0.7: {stop.reliability: 0.7}
        reliability 0.8: {stop.reliability: 0.8}
        reliability 0.9: {stop.reliability: 0.9}
