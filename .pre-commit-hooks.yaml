# The targets are rarely edited, so both hooks look at the whole tree on every commit.
# They judge the index, which says nothing of a pushed ref, so neither runs at a push.
# `types: []` keeps links and submodules among the file names, for those who pass them.
- id: patcher-check
  name: patcher check
  description: Block the commit while it has a known Lucene bug.
  entry: patcher check --staged
  language: python
  always_run: true
  pass_filenames: false
  types: []
  require_serial: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
- id: patcher-apply
  name: patcher apply
  description: Fix the known Lucene bugs in the tree.
  entry: patcher apply --check-staged
  language: python
  always_run: true
  pass_filenames: false
  types: []
  require_serial: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
