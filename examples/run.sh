#!/bin/sh
# Run all five studies. Takes their --data DIR and --out DIR.
set -e
for study in trees_and_svm id3_and_neighbors nearest_means spam gini_splits; do
    "${PYTHON:-python3}" "$(dirname "$0")/$study/run.py" "$@"
done
