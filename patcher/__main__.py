from patcher.cli import console_script

console_script()
