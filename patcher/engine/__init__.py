"""Run rules: load them, choose their options, judge the files, and plan and re-check the fixes.

Three words, from small to large:

    edit     one span of one file, and the text to put there
    draft    the edits and imports that one option yields for one finding, not yet checked
    repair   a draft that has passed the re-check, with the files as it leaves them
"""
