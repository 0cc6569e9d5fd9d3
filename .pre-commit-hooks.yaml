# The targets are rarely edited, so both hooks look at the whole tree on every commit.
- id: patcher-check
  name: patcher check
  description: Block the commit while the tree has a known Lucene bug.
  entry: patcher check
  language: python
  always_run: true
  pass_filenames: false
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
- id: patcher-apply
  name: patcher apply
  description: Fix the known Lucene bugs in the tree.
  entry: patcher apply
  language: python
  always_run: true
  pass_filenames: false
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
