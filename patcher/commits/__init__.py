"""All that only the rules from `patcher new` need."""
