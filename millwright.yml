# The tests outside server/core need Postgres, a browser or sandboxes of their own; `.ci/run` runs those.
setup: npm ci --ignore-scripts
prepare: node scripts/build/main.mjs client
gates:
  - name: lint
    run: npm run lint
  - name: types
    run: npm run check:types
  - name: imports
    run: npm run check:imports
  - name: test
    run: npx vitest run server/core
protected: [".ci/**", "prisma/migrations/**"]
