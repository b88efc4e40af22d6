setup: ""
env: { FORCE_COLOR: "1" }
gates:
  - name: load
    kind: load
  - name: test
    run: >-
      node --no-warnings --test --experimental-test-coverage
      --test-reporter=spec --test-reporter-destination=stdout
      --test-reporter=junit --test-reporter-destination=junit.xml
      --test-reporter=lcov --test-reporter-destination=lcov.info
    report: junit.xml
    coverage: lcov.info
