name: CI

on:
  push:
    branches: [main]
    tags: ['*']
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    container:
      # Debian 12, with a newer Node.js than its own. The scripts install the rest.
      image: node:20-bookworm
      # Crash tests leave processes for init to reap, and parallel queries need shared memory.
      options: --init --shm-size=1g
    steps:
      - uses: actions/checkout@v4
      - name: Let root use the runner's checkout
        run: git config --system --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/cache@v4
        with:
          path: /var/cache/bloomfilter
          key: tests-${{ github.sha }}
          restore-keys: tests-
      - run: .ci/run ${{ github.ref_type == 'tag' && '--release' || '' }}
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: results
          path: build/

  image:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        major: [14, 18]
    steps:
      - uses: actions/checkout@v4
      - run: docker build --build-arg PG_MAJOR=${{ matrix.major }} -t postgres-bloomfilter .
      - name: Run the main job
        run: |
          docker run --detach --name server --network none \
            --env POSTGRES_HOST_AUTH_METHOD=trust postgres-bloomfilter
          # While the image sets its cluster up, a passing server listens on the socket alone.
          until docker exec server pg_isready --host=127.0.0.1; do sleep 1; done
          docker exec --interactive --user postgres server psql --set=ON_ERROR_STOP=1 \
            <test/packages/job.sql
