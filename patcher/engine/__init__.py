"""Load the rules, choose their options, match, plan the fixes and re-check them."""
